<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="2" failures="1" skipped="2" tests="8" time="0.081" timestamp="2026-12-30T02:29:30.648206+00:00" hostname="gate"><testcase classname="" name="test_broken" time="0.000"><error message="collection failure">ImportError while importing test module '/landgate/checkout/test_broken.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
/usr/lib/python3.11/importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
test_broken.py:1: in &lt;module&gt;
    import absent
E   ModuleNotFoundError: No module named 'absent'</error></testcase><testcase classname="test_cart.TestCart" name="test_adds" time="0.000" /><testcase classname="test_cart.TestCart" name="test_totals[2]" time="0.001"><failure message="assert 2 == 3">test_cart.py:11: in test_totals
    def test_totals(self, total): assert total == 3
                                  ^^^^^^^^^^^^^^^^^
E   assert 2 == 3</failure></testcase><testcase classname="test_cart.TestCart" name="test_totals[3]" time="0.000" /><testcase classname="test_cart.TestCart" name="test_ships" time="0.001"><skipped type="pytest.skip" message="no courier">/landgate/checkout/test_cart.py:12: no courier</skipped></testcase><testcase classname="test_cart.TestCart" name="test_refunds" time="0.000"><skipped type="pytest.xfail" message="" /></testcase><testcase classname="test_cart" name="test_closes" time="0.000"><error message="failed on teardown with &quot;OSError: till left open&quot;">test_cart.py:6: in till
    raise OSError("till left open")
E   OSError: till left open</error></testcase></testsuite></testsuites>