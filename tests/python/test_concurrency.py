"""Callbacks, signals, threads and processes."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from models import endless_solver, random_program, run_python, workshop
from numpy.testing import assert_array_equal

import halcone


def fail(*_):
    raise LookupError("from the callback")


def test_only_false_stops_a_solve():
    answers = iter([None, 0, True, False])
    solution = endless_solver(on_progress=lambda _: next(answers)).solve()
    assert solution.status == "interrupted" and next(answers, "spent") == "spent"
    assert endless_solver(on_progress=lambda p: solution.primal[0] > 1e9).solve().status == "interrupted"


def test_a_callbacks_exception_propagates_and_the_solver_stays_usable(device):
    solver = endless_solver(on_progress=fail, device=device)
    with pytest.raises(LookupError, match="from the callback"):
        solver.solve()
    solver.set_options(on_progress=None, tolerance=0.1, criterion="normwise")
    assert solver.solve().status == "optimal"
    with pytest.raises(LookupError):
        halcone.solve_batch(
            random_program(), objective=[[1] * 100], tolerance=1e-30, on_progress=fail, device=device
        )


def test_a_failure_to_print_the_log_propagates(monkeypatch):
    monkeypatch.setattr("builtins.print", lambda *_, **__: fail())
    with pytest.raises(LookupError):
        endless_solver(verbose=True).solve()


@pytest.mark.parametrize(
    "use", [lambda s: s.solve(), lambda s: s.update_row_bounds(0), lambda s: s.set_options(threads=1)]
)
def test_a_callback_cannot_use_its_own_solver(use):
    solver = endless_solver(on_progress=lambda _: use(solver))
    with pytest.raises(halcone.Error, match="in the middle of a solve"):
        solver.solve()


def test_ctrl_c_raises_and_the_solver_stays_usable():
    # The timer's thread can send the signal only if the solve has released the GIL.
    out = run_python("""
        import os, signal, threading, warnings, halcone, models
        signal.signal(signal.SIGINT, signal.default_int_handler)
        solver = models.endless_solver()
        batch = lambda: halcone.solve_batch(solver.problem, objective=[solver.problem.objective], tolerance=1e-30,
                                            method="pdhg")
        for call in (solver.solve, batch):
            try:
                threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
                call()
            except KeyboardInterrupt:
                print("interrupted")
        solver.set_options(tolerance=0.1, criterion="normwise")
        warnings.simplefilter("ignore")
        print(solver.solve().status)
    """)
    assert out.split() == ["interrupted", "interrupted", "optimal"]


def test_solvers_on_threads_give_their_own_answers(device):
    problems = [random_program(seed) for seed in range(8)]
    alone = [halcone.solve(problem, device=device) for problem in problems]
    with ThreadPoolExecutor(8) as pool:
        together = pool.map(lambda problem: halcone.solve(problem, device=device), problems)
    for first, second in zip(alone, together, strict=True):
        assert_array_equal(first.primal, second.primal)


def test_threads_that_share_a_solver_take_turns():
    solver = halcone.Solver(workshop(), tolerance=1e-9)
    start = threading.Barrier(4)

    def work(scale):
        start.wait()
        objectives = set()
        for _ in range(50):
            solver.update_objective([3 * scale, 5 * scale])
            objectives.add(round(solver.solve().primal_objective, 4))
        return objectives

    with ThreadPoolExecutor(4) as pool:
        assert set().union(*pool.map(work, [1, 2, 3, 4])) <= {36, 72, 108, 144}


def test_a_forked_child_solves_after_its_parent_used_threads():
    out = run_python("""
        import multiprocessing, os, warnings, halcone, models
        warnings.simplefilter("ignore", DeprecationWarning)  # of forking a process that has threads
        problem = models.random_program(rows=1000, columns=2000)
        def iterations():
            return halcone.solve(problem, iteration_limit=10, threads=2, device="cpu").iterations
        before = len(os.listdir("/proc/self/task"))
        iterations()
        assert len(os.listdir("/proc/self/task")) > before
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.apply_async(iterations).get(60), iterations())
    """)
    assert out.split() == ["10", "10"]


@pytest.mark.parametrize("options", ["", "on_progress=lambda _: None", "iteration_limit=10"])
def test_python_exits_cleanly_while_a_daemon_thread_solves(options):
    run_python(f"""
        import threading, time, models
        def work():
            while True:
                models.endless_solver({options}).solve()
        threading.Thread(target=work, daemon=True).start()
        time.sleep(0.2)
    """)
