"""Check and time every contender on a case."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

import restride as rs
from restride import _core

from . import baseline, checks, machine, ours, timing
from .peers import Peer, numpy_forms
from .problems import Array, Case, Form, Problem
from .results import COPY, COPY_OUT, OURS, OURS_OUT, OURS_TORCH, Row
from .timing import Contender

# A peer this many times slower than the best cannot become it, so its repeats are rationed.
_HOPELESS = 2
_SECONDS_FOR_A_HOPELESS_PEER = 0.04


class WrongResult(Exception):
    """restride disagrees with NumPy, so its time would mean nothing."""


@dataclass
class Settings:
    peers: dict[str, Peer] = field(default_factory=dict)
    rounds: int = 5
    with_out: bool = True
    second_isa: str | None = None


def measure(case: Case, settings: Settings, suite: str = "") -> Row:
    machine.reset_allocator()
    problem = case.build()
    expected = checks.as_arrays(next(numpy_forms.forms(problem))())
    row = Row(case.name, case.family, suite, baseline.traffic(problem, expected))
    isa, threads = rs.isa(), rs.get_num_threads()
    try:
        own = _our_contenders(case, problem, expected, settings)
        peers = _peer_contenders(problem, expected, settings, row.notes)
        del expected
        with baseline.copiers(threads) as copiers:
            source = np.ones(max(1, row.traffic // 2), np.uint8)
            targets: dict[str, Array | None] = {COPY: None}
            if OURS_OUT in own:
                targets[COPY_OUT] = source.copy()
            # Threads wake too erratically to choose between the copiers before the rounds.
            copies = [
                (name, timing.warmed_up(partial(copier, source, to), settings.rounds, len(source)))
                for name, to in targets.items()
                for copier in copiers
            ]
            everyone = [*own.values(), *(copy for _, copy in copies), *peers.values()]
            timing.run_rounds(everyone, machine.wait_for_idle_workers if threads > 1 else None)
    finally:
        _core.set_isa(isa)
    for name, contender in (*own.items(), *copies):
        row.times[name] = min(contender.microseconds, row.times.get(name, math.inf))
    row.peers = {name: contender.microseconds for name, contender in peers.items()}
    return row


def _our_contenders(
    case: Case, problem: Problem, expected: list[Array], settings: Settings
) -> dict[str, Contender]:
    isa = rs.isa()
    forms: dict[str, tuple[Form | None, str]] = {OURS: (ours.allocating(problem), isa)}
    if settings.with_out:
        forms[OURS_OUT] = ours.into_out(problem, expected, case.out_offset), isa
    if "torch" in settings.peers:
        forms[OURS_TORCH] = ours.on_tensors(problem), isa
    if settings.second_isa:
        forms[settings.second_isa] = ours.allocating(problem), settings.second_isa
    contenders = {}
    for name, (form, form_isa) in forms.items():
        if form:
            _core.set_isa(form_isa)
            if not checks.is_exact(form(), expected):
                raise WrongResult(f"{case.name}: the result of {name} differs from NumPy's")
            contenders[name] = timing.warmed_up(form, settings.rounds, expected[-1].nbytes)
            contenders[name].prepare = partial(_core.set_isa, form_isa)
    return contenders


def _peer_contenders(
    problem: Problem, expected: list[Array], settings: Settings, notes: list[str]
) -> dict[str, Contender]:
    contenders = {}
    for name, peer in settings.peers.items():
        candidates = []
        try:
            for form in peer(problem):
                if checks.is_acceptable(form(), expected, problem):
                    candidates.append(timing.warmed_up(form, settings.rounds, expected[-1].nbytes))
                else:
                    notes.append(f"a form of {name} gave a wrong result")
        except Exception as error:  # each peer has its own type for what it does not support
            notes.append(f"{name} raised {type(error).__name__}: {' '.join(str(error).split())}")
        if candidates:
            contenders[name] = _fastest(candidates)
    for contender in contenders.values():
        if contender.estimate > _HOPELESS * _fastest(contenders.values()).estimate:
            affordable = int(_SECONDS_FOR_A_HOPELESS_PEER / contender.estimate)
            contender.rounds = min(contender.rounds, 3, affordable)
    return contenders


def _fastest(contenders: Iterable[Contender]) -> Contender:
    return min(contenders, key=lambda contender: contender.estimate)
