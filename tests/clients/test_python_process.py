"""How the package behaves in a process: Ctrl-C, the GIL, `fork` and exit."""

import signal
import subprocess
import sys
import textwrap

import pytest
from scripted_model import Call, Held

PRELUDE = """
import asyncio, os, sys, threading, time
from skillrack import *
builder = AgentBuilder().with_model("openai/test", api_key="none")
"""


def program(code, *arguments):
    return [sys.executable, "-c", PRELUDE + textwrap.dedent(code), *arguments]


@pytest.mark.parametrize(
    "turn", ["agent.run_sync('Go.')", "list(agent.stream_sync('Go.'))", "asyncio.run(agent.run('Go.'))"]
)
def test_ctrl_c_ends_a_turn_and_spares_the_conversation(turn, model, environment, home):
    code = f"""
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)

        def hang():
            print("hanging", flush=True)
            time.sleep(600)

        agent = builder.with_tools([hang]).build()
        try:
            {turn}
        except KeyboardInterrupt:
            print(agent.chat_sync("Again."))
    """
    model.will_reply(Call("hang", {}), "Back.")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(program(code), env=environment, cwd=home, text=True, **pipes) as process:
        try:
            assert process.stdout.readline() == "hanging\n"
            process.send_signal(signal.SIGINT)
            assert (*process.communicate(timeout=20), process.returncode) == ("Back.\n", "", 0)
        finally:
            process.kill()


def test_the_engine_releases_the_gil(run, skills):
    # With so long an interval, the other thread runs only if this one lets go.
    code = """
        sys.setswitchinterval(1000)
        toolkit, go, ran = Toolkit(sys.argv[1]), threading.Event(), []
        threading.Thread(target=lambda: (go.wait(), ran.append(True))).start()
        go.set()
        deadline = time.monotonic() + 10
        while not ran and time.monotonic() < deadline:
            toolkit.call("skill", {"name": "pdf-forms"})
        print(ran)
    """
    assert run(*program(code, skills)) == "[True]\n"


def test_a_forked_worker_uses_what_its_parent_made(run, model, skills):
    code = """
        import signal
        agent = builder.with_skills(sys.argv[1]).build()
        print(agent.chat_sync("Go."), flush=True)
        if os.fork() == 0:
            signal.alarm(20)
            print(agent.chat_sync("Go."), discover_skills(sys.argv[1]).search("PDF forms")[0].name, flush=True)
            os._exit(0)
        print(os.wait()[1], agent.chat_sync("Go."))
    """
    model.will_reply("Parent.", Call("skill", {"name": "pdf-forms"}), "Child.", "Parent again.")
    assert run(*program(code, skills)) == "Parent.\nChild. pdf-forms\n0 Parent again.\n"


def test_a_program_exits_in_the_middle_of_a_stream(run, model):
    held = Held("Never finished")
    model.will_reply(held)
    try:
        assert (
            run(*program("stream = builder.build().stream_sync('Go.'); print(next(stream).content)"))
            == "Never f\n"
        )
    finally:
        held.release.set()


def test_exiting_right_after_a_turn_does_not_crash(run, model):
    # One exit in ten did, while the engine's thread was still delivering the result.
    for _ in range(30):
        model.will_reply("Done.")
        assert run(*program("print(builder.build().chat_sync('Go.'))")) == "Done.\n"
