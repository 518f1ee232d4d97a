#!/usr/bin/env python3
"""Tests what is particular to spool.exe, by running it under Wine.

The other tests of this folder drive the command through a POSIX shell, so they are for Linux only.
Usage: windows_test.py WINE SPOOL.EXE [UNITTEST-ARGUMENT...]
"""

import json
import os
import pty
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path

WINE, SPOOL = sys.argv[1:3]
WORDS = b"BT /F 40 Tf 9 99 Td (Page) Tj ET"
ARMENIAN = b"BT /A 40 Tf 9 99 Td (A) Tj ET"
# It takes hundreds of megabytes to load.
HUNGRY = b"9 9 m 11 9 l 10 11 l f " * 2_000_000
# It takes many minutes.
ENDLESS = b"/G gs " + b"0 0 m 612 9 l 9 792 l f " * 400_000


def pdf(*pages: bytes) -> bytes:
    resources = (
        b"<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"
        b"/A<</Type/Font/Subtype/TrueType/BaseFont/Absent/FontDescriptor<</Flags 32>>"
        b"/Encoding<</BaseEncoding/WinAnsiEncoding/Differences[65/uni0531]>>>>>>"
        b"/ExtGState<</G<</ca .5/BM/Hue>>>>>>"
    )
    kids = b" ".join(b"%d 0 R" % (3 + 2 * index) for index in range(len(pages)))
    objects = [b"<</Type/Catalog/Pages 2 0 R>>"]
    objects.append(b"<</Type/Pages/Count %d/Kids[%s]>>" % (len(pages), kids))
    for content in pages:
        objects.append(
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources%s/Contents %d 0 R>>"
            % (resources, len(objects) + 2)
        )
        objects.append(b"<</Length %d>>\nstream\n%s\nendstream" % (len(content), content))
    data, table = b"%PDF-1.7\n", b"0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    count = len(objects) + 1
    trailer = b"trailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (count, len(data))
    return data + b"xref\n0 %d\n" % count + table + trailer


def eventually(condition: Callable[[], object]) -> None:
    """The limit only turns a hang into a failure."""
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def error_codes(lines: list[dict]) -> list[str]:
    return [line["error"]["code"] for line in lines if "error" in line]


def drive_c() -> Path:
    asked = subprocess.run([WINE, "winepath", "-u", "C:\\"], capture_output=True, check=True)
    return Path(os.fsdecode(asked.stdout.strip())).resolve()


class Command(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()

    def write(self, name: str, data: bytes = pdf(WORDS)) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(data)

    def files(self, below: str = "out") -> list[str]:
        top = self.folder / below
        found = (path for path in top.rglob("*") if path.is_file())
        return sorted(str(path.relative_to(top)) for path in found if "resume" not in path.name)

    def spool(self, *arguments: str, status: int = 0, **more) -> subprocess.CompletedProcess:
        more.setdefault("input", b"")
        command = [WINE, SPOOL, *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, check=False, **more)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def render(self, *arguments: str, **more) -> list[dict]:
        done = self.spool("render", "--dpi", "9", "-o", "out", "--json", *arguments, **more)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def start_endless_run(self, errors: int = subprocess.DEVNULL) -> subprocess.Popen:
        self.write("a.pdf", pdf(WORDS, ENDLESS))
        command = [WINE, SPOOL, "render", "a.pdf", "-o", "out", "--timeout", "0"]
        streams = {"stdin": subprocess.DEVNULL, "stdout": errors, "stderr": errors}
        # Wine may start it through a launcher, so signals go to the group, as a terminal's do.
        run = subprocess.Popen(command, cwd=self.folder, process_group=0, **streams)
        self.addCleanup(run.wait)
        self.addCleanup(lambda: run.poll() is None and os.killpg(run.pid, signal.SIGKILL))
        eventually(lambda: run.poll() is not None or (self.folder / "out/a-1.png").exists())
        self.assertIsNone(run.poll())
        return run

    def workers(self) -> list[Path]:
        """Those of this test, which are the ones that have its PDF open."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if b"spool-worker" in (process / "cmdline").read_bytes() and any(
                    link.readlink() == self.folder / "a.pdf" for link in (process / "fd").iterdir()
                ):
                    found.append(process)
            except OSError:
                continue
        return found

    def test_every_format_is_written(self) -> None:
        self.write("a.pdf")
        starts = {"png": b"\x89PNG", "jpg": b"\xff\xd8", "webp": b"RIFF", "tif": b"II*"}
        for extension, start in starts.items():
            self.spool("render", "a.pdf", "--dpi", "9", "-o", f"page.{extension}")
            self.assertTrue((self.folder / f"page.{extension}").read_bytes().startswith(start))

    def test_pipes_are_binary(self) -> None:
        document = pdf(b"%\r\n\x1a" + b" " * 300_000 + b"\n.04 .05 .1 rg 0 0 612 792 re f")
        arguments = ("-", "--dpi", "2", "--format", "ppm", "-o", "-")
        image = self.spool("render", *arguments, input=document)
        self.assertEqual(image.stdout, b"P6\n17 22\n255\n" + b"\n\r\x1a" * 17 * 22)

    def test_names_may_be_any_unicode(self) -> None:
        self.write("Ordner ü/日本 😀.pdf")
        self.assertEqual(self.render("Ordner ü\\日本 😀.pdf")[0]["file"], "Ordner ü\\日本 😀.pdf")
        self.assertEqual(self.files(), ["日本 😀-1.png"])
        listed = self.spool("text", "--files-from", "-", input="Ordner ü/日本 😀.pdf\r\n".encode())
        self.assertIn(b"Page", listed.stdout)
        refused = self.spool("text", "--files-from", "-", input=b"Ordner \xfc/a.pdf\n", status=1)
        self.assertIn(b"not in UTF-8", refused.stderr)

    def test_paths_may_be_long(self) -> None:
        deep = "/".join(["d" * 100] * 4)
        self.write(f"in/{deep}/a.pdf")
        self.render("in")
        self.assertEqual(self.files(), [f"{deep}/a-1.png"])
        for status in ("ok", "skipped"):
            arguments = (f"in/{deep}/*.pdf", "-o", f"far/{deep}", "--resume", "--json")
            line = json.loads(self.spool("render", "--dpi", "9", *arguments).stdout)
            self.assertEqual(line["status"], status)
        self.assertEqual(self.files("far"), [f"{deep}/a-1.png"])

    def test_paths_may_have_a_drive_a_prefix_or_a_share(self) -> None:
        # Wine reaches no network for a share. It follows this link.
        server = drive_c().parent / "dosdevices/unc" / self.folder.name
        server.mkdir(parents=True)
        self.addCleanup(shutil.rmtree, server)
        (server / "share").symlink_to(self.folder)
        self.write("in/x/a.pdf")
        on_drive = "Z:" + str(self.folder).replace("/", "\\")
        for top in (on_drive, rf"\\?\{on_drive}", rf"\\{server.name}\share"):
            with self.subTest(top):
                self.spool("render", rf"{top}\in", "--dpi", "9", "-o", rf"{top}\out\new")
                self.assertEqual(self.files(), ["new/x/a-1.png"])
                shutil.rmtree(self.folder / "out")
                self.render(rf"{top}\in\x\*.pdf", "--root", rf"{top}\in")
                self.assertEqual(self.files(), ["x/a-1.png"])
                shutil.rmtree(self.folder / "out")

    def test_an_input_is_not_overwritten_under_another_spelling(self) -> None:
        self.write("a.png")
        refused = self.spool("render", "a.png", "-o", ".\\A.PNG", status=1)
        self.assertIn(b"is the input itself", refused.stderr)
        self.assertEqual((self.folder / "a.png").read_bytes(), pdf(WORDS))

    def test_the_fonts_of_windows_stand_in(self) -> None:
        self.write("a.pdf", pdf(ARMENIAN))
        self.assertIn("missing_font", self.render("a.pdf")[0]["warnings"])
        font = drive_c() / "windows/Fonts/DejaVuSans.ttf"
        font.parent.mkdir(exist_ok=True)
        self.addCleanup(font.unlink)
        shutil.copy("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf", font)
        self.assertEqual(self.render("a.pdf")[0]["warnings"], [])

    def test_words_come_with_their_places(self) -> None:
        self.write("a.pdf")
        page = json.loads(self.spool("text", "a.pdf", "--json", "--words").stdout)
        self.assertEqual([word["text"] for word in page["words"]], ["Page"])

    def test_a_hang_or_a_hungry_page_costs_one_page(self) -> None:
        limits = {"timeout": (ENDLESS, "--timeout", "10s")}
        limits["out_of_memory"] = (HUNGRY, "--max-memory", "128M")
        for code, (content, *limit) in limits.items():
            with self.subTest(code):
                self.write("a.pdf", pdf(WORDS, content, WORDS))
                lines = self.render("a.pdf", "--dpi", "150", *limit, status=1)
                self.assertEqual(error_codes(lines), [code])
                self.assertEqual(self.files(), ["a-1.png", "a-3.png"])

    def test_wildcards_are_expanded(self) -> None:
        for name in ("x/b.PDF", "x/a.pdf", "x/c.pdfx", "y/d.pdf", "yy/e.pdf"):
            self.write(name)
        self.render("?\\*.pdf")
        self.assertEqual(self.files(), ["a-1.png", "b-1.png", "d-1.png"])
        self.assertEqual(self.render("z*.pdf", status=1)[0]["error"]["code"], "not_found")

    def test_names_that_differ_in_case_clash(self) -> None:
        self.write("x/été.pdf")
        self.write("y/ÉTÉ.pdf")
        lines = self.render("x/été.pdf", "y/ÉTÉ.pdf", status=1)
        self.assertEqual(error_codes(lines), ["name_clash"])
        self.assertEqual(self.files(), ["été-1.png"])

    # The names of devices are tested in tests/batch/names_test.cpp, where nothing can open them.
    def test_a_name_that_windows_would_change_is_refused(self) -> None:
        self.write("a.pdf")
        for name in ("{stem}:{page}.png", "..\\{page}.png", "{stem}./{page}.png"):
            error = self.render("a.pdf", "--name", name, status=1)[0]["error"]
            self.assertIn("Windows allows no", error["message"])
        self.assertEqual(self.files("."), ["a.pdf"])

    def test_resume_makes_only_what_is_missing(self) -> None:
        self.write("a.pdf", pdf(WORDS, WORDS))
        self.render("a.pdf", "--resume")
        (self.folder / "out/a-2.png").unlink()
        statuses = {line["page"]: line["status"] for line in self.render("a.pdf", "--resume")}
        self.assertEqual(statuses, {1: "skipped", 2: "ok"})

    def test_ctrl_c_leaves_whole_files(self) -> None:
        run = self.start_endless_run()
        os.killpg(run.pid, signal.SIGINT)
        self.assertEqual(run.wait(), 130)
        self.assertEqual(self.files(), ["a-1.png"])

    def test_no_worker_outlives_a_killed_command(self) -> None:
        run = self.start_endless_run()
        eventually(self.workers)
        os.killpg(run.pid, signal.SIGKILL)
        run.wait()
        eventually(lambda: not self.workers())
        self.assertEqual(self.files(), ["a-1.png"])

    def test_a_console_shows_progress(self) -> None:
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        self.start_endless_run(terminal)
        shown = b""
        while b"1/2" not in shown:
            shown += os.read(screen, 4096)

    def test_a_sandbox_that_is_not_enforced_is_not_claimed(self) -> None:
        self.write("a.pdf")
        self.assertIn(b"not fully sandboxed", self.spool("--version").stdout)
        refused = self.spool("info", "a.pdf", "--sandbox", "require", status=1)
        self.assertIn(b"does not enforce the sandbox", refused.stderr)

    def test_a_worker_without_its_libraries_is_explained(self) -> None:
        self.write("a.pdf")
        environment = os.environ | {"SPOOL_WORKER": "spool-worker.exe"}
        steps = {"spool-worker.exe": b"a DLL that it needs", "libfribidi-0.dll": b"pdfium.dll"}
        for file, complaint in steps.items():
            shutil.copy(Path(SPOOL).with_name(file), self.folder)
            refused = self.spool("info", "a.pdf", status=1, env=environment)
            self.assertIn(complaint, refused.stderr)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1] + sys.argv[3:])
