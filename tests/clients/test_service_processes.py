"""Replicas, races, signals and failing storage, with real processes on both databases."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import httpx
import pytest
from rack import PDF_BODY, PDF_FILES, skill
from scripted_model import Call, Held
from servers import Postgres, Sqlite, accepted, eventually, refusal

on_both = pytest.mark.parametrize("database", [Sqlite, Postgres], indirect=True)

LOAD = Call("skill", {"name": "pdf-forms"})
QUESTION = {"role": "user", "content": "Do the paperwork."}
RACERS = 16
KILLS = 100


@pytest.fixture
def pair(replicate):
    return replicate(), replicate()


def ask(replica, *messages, **options):
    return replica.openai().chat.completions.create(model="clerk", messages=messages, **options)


def race(pair, act):
    """Runs `act(replica, number)` for all the racers at once, half of them on each replica."""
    line = threading.Barrier(RACERS)

    def racer(number):
        line.wait()
        return act(pair[number % 2], number)

    with ThreadPoolExecutor(RACERS) as pool:
        return list(pool.map(racer, range(RACERS)))


def files_named(name, size=4096):
    """A skill whose files follow from its name, and which shares none of them with another."""
    noise = random.Random(name)
    return {"SKILL.md": skill(name, "Keep records.", "Write it down.")} | {
        f"data/{number}.bin": noise.randbytes(size) for number in range(3)
    }


@on_both
def test_a_write_is_used_by_the_next_turn_on_another_replica(service, agent, replicate, model):
    pair = service, replicate()
    skill_id = service.skills()["pdf-forms"]
    for turn in range(6):
        writer, reader = pair if turn < 3 else pair[::-1]
        accepted(writer.put(skill_id, "SKILL.md", skill("pdf-forms", f"Summary {turn}.", f"Body {turn}.")))
        writer.call("PUT", f"/agents/{agent}", json={"instructions": f"Rule {turn}."})
        model.will_reply(LOAD, "Done.")
        ask(reader, QUESTION)
        assert all(model.last_saw(f"{part} {turn}.") for part in ["Summary", "Body", "Rule"])


@on_both
def test_a_conversation_moves_between_replicas(service, agent, replicate, model):
    other = replicate()
    messages = [QUESTION]
    model.will_reply(LOAD, "First.", "Second.", "Third.")
    for replica in [service, other, service]:
        messages += [ask(replica, *messages).choices[0].message, {"role": "user", "content": "Go on."}]
        assert model.last_saw(PDF_BODY)


@on_both
def test_concurrent_edits_to_different_files_all_survive(pair):
    created = accepted(pair[0].upload(PDF_FILES)).json()
    edits = [(f"notes/{number}.md", b"Note %d." % number) for number in range(RACERS)]
    edited = race(pair, lambda replica, number: accepted(replica.put(created["id"], *edits[number])).json())

    assert sorted(detail["revision"] - created["revision"] for detail in edited) == [*range(1, RACERS + 1)]
    assert [replica.files(created["id"]) for replica in pair] == [PDF_FILES | dict(edits)] * 2


@on_both
def test_exactly_one_of_racing_creates_wins(pair):
    entries = [PDF_FILES | {"racer.md": b"%d" % number} for number in range(RACERS)]
    responses = race(pair, lambda replica, number: replica.upload(entries[number]))

    [winner] = [number for number, response in enumerate(responses) if response.is_success]
    assert {refusal(response) for response in responses if response.is_error} == {
        (409, "skill_name_conflict")
    }
    assert pair[1].files(pair[1].skills()["pdf-forms"]) == entries[winner]


@on_both
def test_kills_during_writes_lose_nothing_acknowledged(service):
    created, edited = set(), set()
    serials = count()
    edit = {"edit.md": b"Edited."}

    def write_until_killed(under_way):
        with suppress(httpx.TransportError):
            while True:
                name = f"record-{next(serials)}"
                skill_id = accepted(service.upload(files_named(name))).json()["id"]
                created.add(name)
                under_way.set()
                accepted(service.put(skill_id, "edit.md", edit["edit.md"]))
                edited.add(name)

    for kill in range(KILLS):
        under_way = threading.Event()
        with ThreadPoolExecutor() as pool:
            writers = [pool.submit(write_until_killed, under_way) for _ in range(3)]
            wrote = under_way.wait(30)
            time.sleep(0.03 * kill / KILLS)
            service.kill()
        for writer in writers:
            writer.result()
        assert wrote
        service.start()

    stored = service.skills()
    assert created <= stored.keys()
    for name, skill_id in stored.items():
        whole = [files_named(name) | edit] + ([] if name in edited else [files_named(name)])
        assert service.files(skill_id) in whole, name


@on_both
@pytest.mark.parametrize("disk", ["96M"], indirect=True)
def test_a_full_disk_refuses_writes_until_there_is_room(service, disk):
    kept = accepted(service.upload(PDF_FILES)).json()["id"]
    large = files_named("large", size=300_000)
    with disk.full():
        assert refusal(service.upload(large)) == (507, "storage_full")
        assert refusal(service.put(kept, "large.bin", large["data/0.bin"])) == (507, "storage_full")
        assert service.skills().keys() == {"pdf-forms"}
        assert service.files(kept) == PDF_FILES

    assert service.files(accepted(service.upload(large)).json()["id"]) == large


@pytest.mark.parametrize("database", [Postgres], indirect=True)
def test_the_service_outlasts_a_database_restart(service, database, secrets):
    kept = accepted(service.upload(PDF_FILES)).json()["id"]
    database.stop()
    with ThreadPoolExecutor() as pool:
        attempts = [
            pool.submit(service.request, "GET", "/skills"),
            pool.submit(service.put, kept, "a.md", b"A"),
        ]
    for response in (attempt.result() for attempt in attempts):
        assert refusal(response) == (503, "service_unavailable")
        assert not any(secret in response.text for secret in secrets)

    database.start()
    accepted(service.put(kept, "b.md", b"B"))
    assert service.files(kept) == PDF_FILES | {"b.md": b"B"}


@on_both
def test_sigterm_lets_a_streaming_answer_finish(service, agent, model):
    def has_stopped_listening():
        try:
            service.request("GET", "/agents")
        except httpx.TransportError:
            return True

    reply = Held("Half now, and half later.")
    model.will_reply(reply)
    deltas = (
        choice.delta.content for chunk in ask(service, QUESTION, stream=True) for choice in chunk.choices
    )
    pieces = filter(None, deltas)
    first = next(pieces)

    service.process.terminate()
    eventually(has_stopped_listening, "The server still takes requests")
    assert service.process.poll() is None
    reply.release.set()
    assert first + "".join(pieces) == reply.text
    assert service.process.wait(15) == 0

    service.start()
    assert len(service.call("GET", "/runs")["data"]) == 1
