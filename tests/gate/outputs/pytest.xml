<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="2" skipped="0" tests="3" time="0.072" timestamp="2026-12-26T12:43:54.925381+00:00" hostname="gate"><testcase classname="test_sum" name="test_handles_error" time="0.001" /><testcase classname="test_sum" name="test_adds" time="0.001"><failure message="assert 2 == 3">def test_adds():
        total = 1 + 1
&gt;       assert total == 3
E       assert 2 == 3

test_sum.py:4: AssertionError</failure></testcase><testcase classname="test_sum" name="test_reads" time="0.001"><failure message="KeyError: 'key'">def test_reads():
&gt;       {}["key"]
E       KeyError: 'key'

test_sum.py:6: KeyError</failure></testcase></testsuite></testsuites>