#!/usr/bin/env python3
"""The worker's qpdf reads each kind of encryption. The qpdf command, with other ciphers, writes it.

Usage: decrypt_test.py [WINE] DECRYPT
"""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CONTENT = " ".join(f"{n} {n} m" for n in range(999))
PLAIN = f"""%PDF-1.7
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Count 1/Kids[3 0 R]>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]/Resources<<>>/Contents 4 0 R>> endobj
4 0 obj <</Length {len(CONTENT)}>> stream
{CONTENT}
endstream endobj
5 0 obj <</Title(Secret)>> endobj
trailer <</Size 6/Root 1 0 R/Info 5 0 R>>
"""
KINDS = {
    "RC4, 40 bits": ["40"],
    "RC4, 128 bits": ["128", "--use-aes=n"],
    "AES-128": ["128", "--use-aes=y"],
    "AES-256, revision 5": ["256", "--force-R5"],
    "AES-256, revision 6": ["256"],
}


def decrypt(file: Path, password: str) -> str:
    command = [*sys.argv[1:], str(file), password]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout


class Decrypting(unittest.TestCase):
    def test_each_kind_opens_with_its_passwords_alone(self) -> None:
        for kind, flags in KINDS.items():
            with self.subTest(kind), tempfile.TemporaryDirectory() as folder:
                plain, locked = Path(folder, "plain.pdf"), Path(folder, "locked.pdf")
                plain.write_text(PLAIN)
                command = ["qpdf", "--no-warn", "--warning-exit-0", "--allow-weak-crypto"]
                command += ["--encrypt", "user", "owner", *flags, "--", str(plain), str(locked)]
                subprocess.run(command, check=True)
                for password in "user", "owner":
                    self.assertEqual(decrypt(locked, password), f"Secret\n{CONTENT}")
                self.assertIn("invalid password", decrypt(locked, "wrong"))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
