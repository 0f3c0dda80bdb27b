<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="3" failures="2" errors="0" time="0.023109881">
    <testsuite name="sum.test.js" timestamp="2026-12-26T12:43:52.513Z" hostname="gate" tests="3" failures="2" errors="0" skipped="0" time="0.023109881">
        <testcase classname="sum.test.js" name="handles an error quietly" time="0.00578386">
            <system-out>
noise

            </system-out>
        </testcase>
        <testcase classname="sum.test.js" name="adds two numbers" time="0.012899477">
            <failure message="expected { sum: 2 } to deeply equal { sum: 3 }" type="AssertionError">
AssertionError: expected { sum: 2 } to deeply equal { sum: 3 }

- Expected
+ Received

  {
-   &quot;sum&quot;: 3,
+   &quot;sum&quot;: 2,
  }

 ❯ sum.test.js:3:55
            </failure>
        </testcase>
        <testcase classname="sum.test.js" name="reads a field" time="0.001269982">
            <failure message="Cannot read properties of null (reading &apos;b&apos;)" type="TypeError">
TypeError: Cannot read properties of null (reading &apos;b&apos;)
 ❯ sum.test.js:4:49
            </failure>
        </testcase>
    </testsuite>
</testsuites>
