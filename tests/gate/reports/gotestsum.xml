<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="5" failures="3" errors="0" time="46.390288">
	<testsuite tests="0" failures="0" time="0.000000" name="" timestamp="2026-12-30T02:30:26Z">
		<properties>
			<property name="go.version" value="go1.26.3 linux/amd64"></property>
		</properties>
	</testsuite>
	<testsuite tests="0" failures="0" time="0.004000" name="shop/broken" timestamp="2026-12-30T02:30:26Z">
		<properties>
			<property name="go.version" value="go1.26.3 linux/amd64"></property>
		</properties>
		<testcase classname="" name="TestMain" time="0.000000">
			<failure message="Failed" type="">FAIL&#x9;shop/broken [build failed]&#xA;</failure>
		</testcase>
	</testsuite>
	<testsuite tests="5" failures="2" time="0.010000" name="shop/cart" timestamp="2026-12-30T02:30:26Z">
		<properties>
			<property name="go.version" value="go1.26.3 linux/amd64"></property>
		</properties>
		<testcase classname="shop/cart" name="TestTotals/two_items" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestTotals/two_items&#xA;    cart_test.go:8: got 2, want 3&#xA;--- FAIL: TestTotals/two_items (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="shop/cart" name="TestTotals" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestTotals&#xA;--- FAIL: TestTotals (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="shop/cart" name="TestShips" time="0.000000">
			<skipped message="=== RUN   TestShips&#xA;    cart_test.go:10: no courier&#xA;--- SKIP: TestShips (0.00s)&#xA;"></skipped>
		</testcase>
		<testcase classname="shop/cart" name="TestAdds" time="0.000000"></testcase>
		<testcase classname="shop/cart" name="TestTotals/empty" time="0.000000"></testcase>
	</testsuite>
</testsuites>