"""spool inside other people's programs: threads, asyncio, signals, fork and exit."""

import asyncio
import io
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pdfs
import pytest
from support import (
    COMMAND,
    PATIENCE,
    ROOT,
    SAMPLE,
    busy_worker,
    complaints,
    not_on_windows,
    press_ctrl_c,
    python,
    run_python,
    start,
    state_of,
    wait_until,
    workers,
)

import spool

BLOCKING_CALLS = [
    "list(spool.pages('slow.pdf'))",
    "spool.open('slow.pdf')[1].render()",
    "spool.render('slow.pdf', 'out')",
    "spool.pdf2image.convert_from_path('slow.pdf')",
    "asyncio.run(spool.open('slow.pdf')[1].render_async())",
]
NEEDS_FORK = not_on_windows("Windows has no fork")


def test_the_gil_is_free_during_a_wait(slow):
    before = workers()
    with spool.pages(slow, pages=2) as stream:
        waiter = threading.Thread(target=list, args=[stream])
        waiter.start()
        busy_worker(before=before)
        assert waiter.is_alive()
    waiter.join()


@pytest.mark.parametrize(
    "call", [*BLOCKING_CALLS[:-1], pytest.param(BLOCKING_CALLS[-1], marks=pytest.mark.smoke)]
)
def test_ctrl_c_interrupts_and_spool_still_works(slow, call):
    code = f"""
        import asyncio, signal, spool
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            {call}
        except KeyboardInterrupt:
            print(spool.open('slow.pdf')[2].text().strip())
    """
    with start(python(code), stdout=subprocess.PIPE, text=True) as child:
        busy_worker(child.pid)
        press_ctrl_c(child)
        assert child.communicate(timeout=PATIENCE)[0] == "Page 3\n"


@pytest.mark.parametrize(
    "work",
    [
        *(
            f"threading.Thread(target=lambda: {call}, daemon=True).start()"
            for call in BLOCKING_CALLS
        ),
        pytest.param(
            "held = spool.pages(itertools.repeat('slow.pdf')); next(held)", marks=pytest.mark.smoke
        ),
    ],
)
def test_exit_with_work_in_flight(slow, work):
    code = f"import asyncio, itertools, threading, spool; {work}; input(); raise SystemExit(7)"
    with subprocess.Popen(python(code), stdin=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        worker = busy_worker(child.pid)
        assert complaints(child.communicate(b"\n", timeout=PATIENCE)[1].decode()) == ""
    assert child.returncode == 7
    wait_until(lambda: state_of(worker) == "Z")


def test_exit_while_pages_stream_to_daemon_threads():
    code = """
        import itertools, sys, threading, spool
        data, started = open(sys.argv[1], "rb").read(), threading.Semaphore(0)
        def consume():
            for page in spool.pages(itertools.repeat(data), dpi=10, pages=1):
                started.release()
        for _ in range(4):
            threading.Thread(target=consume, daemon=True).start()
        for _ in range(20):
            started.acquire()
    """
    for _ in range(5):
        run_python(code, SAMPLE)


def test_a_thread_of_ours_wakes_while_the_interpreter_ends():
    code = """
        import itertools, sys, time, spool
        class Last:
            def __del__(self, sleep=time.sleep):
                self.stream.close()
                sleep(0.5)
        sys.last = Last()
        sys.last.stream = spool.pages(itertools.repeat(sys.argv[1]), dpi=5)
        next(sys.last.stream)
    """
    run_python(code, SAMPLE)


@pytest.mark.smoke
def test_async_for_and_gather():
    async def main():
        streamed = [page.text async for page in spool.pages(pdfs.numbered(20), image=False)]
        document = spool.open(pdfs.numbered(20))
        drawn = await asyncio.gather(*(page.render_async(dpi=5, text=True) for page in document))
        assert streamed == [page.text for page in drawn]
        assert [text.split()[1] for text in streamed] == [str(n) for n in range(1, 21)]
        assert await document[4].text_async() == streamed[4]
        with pytest.raises(spool.Error):
            await anext(spool.pages(b"no PDF"))

    asyncio.run(main())


@pytest.mark.parametrize("streamed", [False, True])
def test_cancelling_a_task_cancels_its_page(slow, streamed):
    async def main():
        before = workers()
        document, stream = spool.open(slow, timeout=0), spool.pages(slow, pages=2, timeout=0)
        task = asyncio.ensure_future(anext(stream) if streamed else document[1].render_async())
        worker = await asyncio.to_thread(busy_worker, before=before)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        wait_until(lambda: state_of(worker) != "R")

    asyncio.run(main())


def test_a_stream_that_timed_out_does_not_look_complete(slow):
    async def main():
        stream = spool.pages(slow, timeout=0)
        assert (await anext(stream)).number == 1
        other = asyncio.ensure_future(anext(stream))
        with pytest.raises(asyncio.TimeoutError):
            await asyncio.wait_for(anext(stream), 0.01)
        for waiting in other, anext(stream):
            with pytest.raises(RuntimeError, match="cancelled"):
                await waiting
        with pytest.raises(RuntimeError, match="cancelled"):
            next(stream)

    asyncio.run(main())


def test_a_stream_that_ctrl_c_stopped_does_not_look_complete(slow):
    code = """
        import signal, spool
        signal.signal(signal.SIGINT, signal.default_int_handler)
        stream = spool.pages("slow.pdf", pages=2)
        for _ in range(2):
            try:
                list(stream)
            except BaseException as error:
                print(type(error).__name__)
    """
    with start(python(code), stdout=subprocess.PIPE, text=True) as child:
        busy_worker(child.pid)
        press_ctrl_c(child)
        assert child.communicate(timeout=PATIENCE)[0] == "KeyboardInterrupt\nRuntimeError\n"


def test_a_file_is_read_on_the_callers_thread():
    readers = set()

    class File(io.BytesIO):
        def read(self, size=-1):
            readers.add(threading.current_thread())
            return super().read(size)

    assert len(list(spool.pages(File(pdfs.numbered(1)), dpi=5))) == 1
    assert spool.render([File(pdfs.numbered(1))], "out", dpi=5).done == 1
    assert readers == {threading.current_thread()}


def test_many_threads():
    data = pdfs.numbered(200)
    document, shared = spool.open(data), spool.pages(data, dpi=5)

    def work(index):
        assert document[index].text().strip() == f"Page {index + 1}"
        assert [page.number for page in spool.pages(data, dpi=5, pages="1-9")] == [*range(1, 10)]
        return [page.number for page in shared]

    with ThreadPoolExecutor(32) as pool:
        assert sorted(sum(pool.map(work, range(32)), [])) == [*range(1, 201)]


@NEEDS_FORK
def test_fork_while_other_threads_use_spool(write):
    code = """
        import asyncio, itertools, os, sys, threading, warnings, spool
        warnings.simplefilter("ignore", DeprecationWarning)  # Python's, about fork and threads.
        document = spool.open("a.pdf")
        page = document[0].render(dpi=30)
        pixels = page.to_bytes()
        started = spool.pages(itertools.repeat("a.pdf"), dpi=5)
        next(started)
        def churn():
            while True:
                list(spool.pages(iter(["a.pdf"]), dpi=5))
                asyncio.run(document[1].render_async(dpi=5))
        asyncio.run(document[1].text_async())
        for _ in range(2):
            threading.Thread(target=churn, daemon=True).start()
        for _ in range(20):
            if (child := os.fork()) == 0:
                assert page.to_bytes() == pixels == document[0].render(dpi=30).to_bytes()
                assert len(list(spool.pages(iter(["a.pdf"]), dpi=5))) == 3
                assert asyncio.run(document[2].text_async()).strip() == "Page 3"
                try:
                    next(started)
                except RuntimeError as error:
                    sys.exit(0 if "fork" in str(error) else 1)
                sys.exit(1)
            assert os.waitpid(child, 0)[1] == 0
            next(started)
    """
    write("a.pdf", pdfs.numbered(3))
    run_python(code)


@pytest.mark.parametrize(
    "method",
    [
        pytest.param("fork", marks=NEEDS_FORK),
        pytest.param("forkserver", marks=NEEDS_FORK),
        pytest.param("spawn", marks=pytest.mark.smoke),
    ],
)
def test_multiprocessing_after_use(write, method):
    code = """
        import multiprocessing, sys, warnings, spool
        warnings.simplefilter("ignore", DeprecationWarning)
        document = spool.open("a.pdf")
        with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
            print(*(page.width for page in pool.map(spool.DocumentPage.render, document)))
    """
    write("a.pdf", pdfs.numbered(3))
    assert run_python(code, method) == "1275 1275 1275\n"


def test_the_extras_are_optional():
    code = """
        import sys
        sys.modules.update(dict.fromkeys(["numpy", "PIL", "fsspec", "ray", "typing_extensions"]))
        import spool
        assert "asyncio" not in sys.modules
        page = next(spool.pages(sys.argv[1], dpi=20, format="png", text=True))
        assert page.text and page.to_bytes().startswith(b"\\x89PNG")
        for use in page.to_numpy, page.to_pil, lambda: spool.open("memory://a"), lambda: spool.ray:
            try:
                use()
            except ImportError as error:
                print(str(error).split()[-1])
    """
    assert run_python(code, SAMPLE).split() == ["'numpy'", "'pillow'", "'fsspec'", "'ray[data]'"]


def test_the_command_is_installed():
    assert spool.__version__ in subprocess.check_output([COMMAND, "--version"], text=True)
    assert subprocess.run([COMMAND, "render", "missing.pdf", "-q"]).returncode != 0


@not_on_windows("There the build only says where wheels come from: see test_windows.py")
def test_the_build_names_the_packages_that_it_lacks():
    configure = ["cmake", "-S", ROOT, "-B", "tree", "-G", "Ninja", "-DSPOOL_PYTHON=ON"]
    bare = os.environ | {"PKG_CONFIG_LIBDIR": "nowhere", "PKG_CONFIG_PATH": ""}
    done = subprocess.run(configure, env=bare, capture_output=True, text=True)
    assert done.returncode != 0
    assert "apt-get install libisal-dev libdeflate-dev" in done.stderr


SHORTAGE = """
import os, resource, sys
import spool

data = open(sys.argv[1], "rb").read()
resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
codes = set()
for spare in range(12):
    held = []
    try:
        while True:
            held.append(os.open(os.devnull, os.O_RDONLY))
    except OSError:
        pass
    for _ in range(spare):
        os.close(held.pop())
    options = dict(jobs=1, timeout=100 + spare)  # A renderer that has no worker yet.
    try:
        spool.open(data, **options)
    except (spool.Error, OSError) as error:
        codes.add(getattr(error, "code", None))
    for descriptor in held:
        os.close(descriptor)
    assert len(spool.open(data, **options)) == 1
assert "worker_unavailable" in codes, codes
"""


@not_on_windows("Windows has no limit on handles to lower")
def test_calls_work_as_soon_as_a_shortage_of_descriptors_ends(write):
    subprocess.run([sys.executable, "-c", SHORTAGE, write("a.pdf", pdfs.numbered(1))], check=True)
