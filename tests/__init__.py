import pytest

pytest.register_assert_rewrite("tests.harness")  # so that its failed assertions show their values
