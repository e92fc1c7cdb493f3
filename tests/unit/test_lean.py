import subprocess
import sys

PROGRAM = """
import sys
from runtime.lean import postponing

with postponing("jwt"):
    from redis.auth.token import JWToken
assert "jwt" not in sys.modules and "cryptography.hazmat" not in sys.modules
print(JWToken("eyJhbGciOiJub25lIn0.eyJleHAiOjQxMDI0NDQ4MDB9.").get_expires_at_ms())
import jwt.algorithms
print(jwt.algorithms.has_crypto)
"""


def test_a_postponed_package_is_loaded_whole_once_it_is_used():
    printed = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert printed.stdout.split() == ["4102444800000.0", "True"], printed.stderr
