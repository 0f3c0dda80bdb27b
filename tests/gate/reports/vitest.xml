<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="6" failures="2" errors="0" time="0.014992076">
    <testsuite name="broken.test.js" timestamp="2026-12-30T02:29:28.955Z" hostname="gate" tests="1" failures="1" errors="0" skipped="0" time="0">
        <testcase classname="broken.test.js" name="broken.test.js" time="0">
            <failure message="Cannot find module &apos;./absent.js&apos; imported from /landgate/checkout/broken.test.js" type="Error">
Error: Cannot find module &apos;./absent.js&apos; imported from /landgate/checkout/broken.test.js
 ❯ broken.test.js:1:1

⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯
Serialized Error: { code: &apos;ERR_MODULE_NOT_FOUND&apos; }
            </failure>
        </testcase>
    </testsuite>
    <testsuite name="cart.test.js" timestamp="2026-12-30T02:29:28.968Z" hostname="gate" tests="5" failures="1" errors="0" skipped="2" time="0.014992076">
        <testcase classname="cart.test.js" name="cart &gt; adds" time="0.002373345">
        </testcase>
        <testcase classname="cart.test.js" name="cart &gt; totals &lt;a&gt; &amp; &quot;b&quot;" time="0.008357886">
            <failure message="expected { sum: 2 } to deeply equal { sum: 3 }" type="AssertionError">
AssertionError: expected { sum: 2 } to deeply equal { sum: 3 }

- Expected
+ Received

  {
-   &quot;sum&quot;: 3,
+   &quot;sum&quot;: 2,
  }

 ❯ cart.test.js:4:53
            </failure>
        </testcase>
        <testcase classname="cart.test.js" name="cart &gt; ships" time="0">
            <skipped/>
        </testcase>
        <testcase classname="cart.test.js" name="cart &gt; refunds" time="0">
            <skipped/>
        </testcase>
        <testcase classname="cart.test.js" name="till &gt; adds" time="0.000246457">
        </testcase>
    </testsuite>
</testsuites>
