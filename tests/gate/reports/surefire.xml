<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="https://maven.apache.org/surefire/maven-surefire-plugin/xsd/surefire-test-report.xsd" version="3.0.2" name="shop.CartTest" time="0.028" tests="2" errors="0" skipped="0" failures="1">
  <properties>
  </properties>
  <testcase name="totals" classname="shop.CartTest" time="0.162">
    <failure message="expected: &lt;3&gt; but was: &lt;2&gt;" type="org.opentest4j.AssertionFailedError"><![CDATA[org.opentest4j.AssertionFailedError: expected: <3> but was: <2>
	at shop.CartTest.totals(CartTest.java:7)
]]></failure>
    <rerunFailure message="expected: &lt;3&gt; but was: &lt;2&gt;" type="org.opentest4j.AssertionFailedError">
      <stackTrace><![CDATA[org.opentest4j.AssertionFailedError: expected: <3> but was: <2>
	at shop.CartTest.totals(CartTest.java:7)
]]></stackTrace>
    </rerunFailure>
  </testcase>
  <testcase name="connects" classname="shop.CartTest" time="0.001">
    <flakyError message="timed out" type="java.lang.IllegalStateException">
      <stackTrace><![CDATA[java.lang.IllegalStateException: timed out
	at shop.CartTest.connects(CartTest.java:9)
]]></stackTrace>
    </flakyError>
  </testcase>
  <testcase name="adds" classname="shop.CartTest" time="0.017"/>
  <testcase name="ships" classname="shop.CartTest" time="0.0">
    <skipped message="no courier"/>
  </testcase>
</testsuite>