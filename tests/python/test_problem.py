import copy
import dataclasses
import pickle
import re
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import scipy.sparse as sp
from models import disc, workshop
from numpy.testing import assert_allclose, assert_array_equal

import halcone
from halcone import Cone

DENSE = np.array([[1, 0], [0, 2], [3, 2]])
FORMATS = ["csr", "csc", "coo", "bsr", "dia", "dok", "lil"]


def wide_indices():
    matrix = sp.csr_array(DENSE)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    return matrix


def empty_with_bad_starts():
    matrix = sp.csr_array((3, 2))
    matrix.indptr[1] = 3_000_000
    return matrix


def with_index(value, format="csr"):
    matrix = wide_indices().asformat(format)
    (matrix.col if format == "coo" else matrix.indices)[0] = value
    return matrix


@pytest.mark.parametrize(
    "matrix",
    [
        DENSE.tolist(),
        tuple(map(tuple, DENSE)),
        np.asfortranarray(DENSE),
        np.repeat(DENSE, 2, axis=1)[:, ::2],
        DENSE[::-1].copy()[::-1],
        DENSE.view(np.matrix),
        *(DENSE.astype(dtype) for dtype in (np.uint8, np.float16, np.longdouble, ">f8", object)),
        *(getattr(sp, f"{format}_{kind}")(DENSE) for format in FORMATS for kind in ("array", "matrix")),
        sp.csr_array(DENSE, dtype=np.float32),
        wide_indices(),
        sp.csc_array(([2, 1, 1, 2, 2], [2, 0, 2, 2, 1], [0, 3, 5]), shape=(3, 2)),  # unsorted and repeated
    ],
    ids=lambda matrix: type(matrix).__name__,
)
def test_any_kind_of_matrix_gives_the_same_answer(matrix):
    problem = workshop(constraints=matrix)
    assert_array_equal(problem.constraints.toarray(), DENSE)
    assert_array_equal(halcone.solve(problem).primal, halcone.solve(workshop()).primal)


@pytest.mark.parametrize(
    "costs",
    [
        (3, 5),
        range(3, 6, 2),
        [Fraction(3), Decimal(5)],
        np.array([3, 9, 5], np.int8)[::2],
        np.array([3, 5], ">f4"),
        np.array([[3], [5]]),
        sp.csr_array([[3, 5]]),
    ],
)
def test_any_kind_of_vector_is_taken(costs):
    assert_array_equal(workshop(objective=costs).objective, [3, 5])


def test_repeated_entries_do_not_overflow_their_type():
    matrix = sp.coo_array((np.array([100, 100], np.int8), ([0, 0], [0, 0])), shape=(1, 1))
    assert halcone.Problem([1], matrix).constraints.toarray() == [[200]]


def test_arguments_are_neither_changed_nor_shared():
    costs, matrix = np.array([3.0, 5.0]), sp.csc_array(([3.0, 1, 2, 2], [2, 0, 2, 1], [0, 2, 4]))
    problem = workshop(objective=costs, constraints=matrix)
    assert matrix.indices.tolist() == [2, 0, 2, 1]
    costs[:], matrix.data[:], matrix.indices[:] = 0, 0, 0
    assert halcone.solve(problem, tolerance=1e-9).primal_objective == pytest.approx(36)


@pytest.mark.parametrize("clone", [lambda p: p, copy.deepcopy, lambda p: pickle.loads(pickle.dumps(p))])
def test_a_problem_cannot_be_changed(clone):
    problem = clone(disc())
    with pytest.raises(AttributeError):
        problem.sense = "maximize"
    for array in (problem.objective, problem.row_lower, problem.constraints.data):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1
    assert halcone.solve(problem, tolerance=1e-9).primal_objective == pytest.approx(-(8**0.5))


def test_replace_makes_a_changed_problem():
    problem = dataclasses.replace(disc(), sense="maximize", objective_constant=1, name="disc")
    assert halcone.solve(problem, tolerance=1e-9).primal_objective == pytest.approx(1 + 8**0.5)
    assert repr(problem) == "<Problem 'disc': 4 rows, 2 columns, 4 nonzeros, 1 cones>"


def test_a_number_bounds_only_what_is_outside_the_cones():
    cones = [Cone("second_order", 3, 2), Cone("second_order", 0, 2)]
    problem = halcone.Problem(np.zeros(5), variable_lower=-1, variable_upper=1, variable_cones=cones)
    assert problem.variable_lower.tolist() == [0, 0, -1, 0, 0]
    assert problem.variable_upper.tolist() == [np.inf, np.inf, 1, np.inf, np.inf]
    assert [cone.start for cone in problem.variable_cones] == [0, 3]


def test_a_number_that_would_bound_nothing_is_refused():
    cones = [Cone("second_order", 0, 2)]
    problem = workshop(variable_cones=cones, variable_lower=0)  # which is the apex
    for refused in (
        lambda: workshop(variable_cones=cones, variable_upper=1),
        lambda: halcone.Solver(problem).update_variable_bounds(lower=1),
        lambda: halcone.solve_batch(problem, objective=[[1, 1]], variable_upper=1),
    ):
        with pytest.raises(halcone.InvalidInput, match="outside the cones, and there are none"):
            refused()


@pytest.mark.parametrize(
    ("cone", "point", "projection"),
    [
        (Cone("second_order", 0, 3), (0, 3, 4), (2.5, 1.5, 2)),
        (Cone("rotated_second_order", 0, 3), (-1, 1, 4), (1, 2, 2)),
        (Cone("exponential", 0, 3), (0, 2, 1), (1, 1, 0)),
        (Cone("dual_exponential", 0, 3), (0, -2, -1), (1, -1, -1)),
        (Cone("power", 0, 3, [1, 3]), (0, -2, 5), (1, 1, 1)),
        (Cone("dual_power", 0, 3, np.array([1, 3])), (0, 2, 5), (1, 3, 4)),
        (Cone("semidefinite", 0, 3), (1, 3 * 2**0.5, 1), (2, 2 * 2**0.5, 2)),
    ],
)
def test_every_cone_on_either_side(cone, point, projection, device):
    distance = {"objective": -np.array(point), "quadratic": np.eye(3)}
    for side in ({"variable_cones": [cone]}, {"constraints": np.eye(3), "row_cones": [cone]}):
        solution = halcone.solve(halcone.Problem(**distance, **side), tolerance=1e-10, device=device)
        assert_allclose(solution.primal, projection, atol=1e-6)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"objective": [3, np.nan]}, "objective[1] is nan"),
        ({"objective": [np.inf, 5]}, "objective[0] is inf"),
        ({"objective": [3, None]}, "objective[1] is nan"),
        ({"objective": [3, 5j]}, "objective must hold real numbers, not complex"),
        ({"objective": np.array([3, np.complex128(5j)], object)}, "objective is not an array of real"),
        ({"objective": ["3", "5"]}, "objective must hold real numbers, not str"),
        ({"objective": [3, 10**400]}, "objective is not an array of real numbers"),
        ({"objective": {3, 5}}, "objective is not an array of real numbers"),
        ({"objective": np.ma.array([3, 5], mask=[0, 1])}, "objective has masked entries"),
        ({"objective": np.eye(2)}, "objective must be a vector, but has shape (2, 2)"),
        ({"objective": sp.csr_array((10**6, 10**6))}, "objective must be a vector"),
        ({"objective": [1, 2, 3]}, "constraints must be a matrix with a column for each of the 3"),
        ({"constraints": [1, 2]}, "constraints must be a matrix"),
        ({"constraints": [[1, 2], [3]]}, "constraints is not an array of real numbers"),
        ({"constraints": [[1, 0], [0, 2], [np.nan, 2]]}, "constraints[2, 0] is nan"),
        ({"constraints": sp.csr_array(DENSE * 1j)}, "constraints must hold real numbers"),
        ({"constraints": sp.coo_array((2**31, 2))}, "constraints has shape (2147483648, 2), but the limit"),
        ({"constraints": with_index(2**32)}, "constraints is not a valid sparse matrix"),
        ({"constraints": with_index(-1, "csc")}, "constraints is not a valid sparse matrix"),
        ({"constraints": with_index(7, "coo")}, "constraints is not a valid sparse matrix"),
        ({"constraints": empty_with_bad_starts()}, "constraints is not a valid sparse matrix"),
        ({"constraints": list(np.ma.masked_equal(DENSE, 2))}, "constraints has masked entries"),
        ({"objective": np.array([3, np.complex64(5j)], object)}, "objective is not an array of real"),
        ({"row_names": {"a", "b", "c"}}, "row_names must be a list of 3 strings"),
        ({"row_upper": [4, 12]}, "row_upper must be a vector of 3 entries, but has shape (2,)"),
        ({"row_upper": [4]}, "row_upper must be a vector of 3 entries"),
        ({"row_upper": -np.inf}, "the upper bound of row 0 is -inf"),
        ({"variable_lower": np.nan}, "variable_lower is nan"),
        ({"quadratic": np.ones((3, 2))}, "quadratic must be square"),
        ({"quadratic": [[-2, 1], [0, -2]]}, "give both triangles"),
        ({"objective_constant": [1, 2]}, "objective_constant must be one number"),
        ({"sense": "max"}, "sense must be one of 'minimize', 'maximize', not 'max'"),
        ({"row_names": "abc"}, "row_names must be a list of 3 strings"),
        ({"column_names": ["x", 2]}, "column_names must be a list of 2 strings"),
        ({"relaxed_integers": [2]}, "relaxed_integers must be a whole number from 0 to 1"),
        ({"row_cones": Cone("second_order", 0, 3)}, "row_cones must be a list of halcone.Cone"),
        ({"row_cones": [("second_order", 0, 3)]}, "row_cones[0] must be a halcone.Cone"),
        ({"row_cones": [Cone("soc", 0, 3)]}, "the kind of row_cones[0] must be one of 'second_order'"),
        ({"row_cones": [Cone("second_order", 2**32, 3)]}, "the start of row_cones[0] must be a whole"),
        ({"row_cones": [Cone("second_order", 0, 2.5)]}, "the size of row_cones[0] must be a whole"),
        ({"row_cones": [Cone("second_order", 1, 3)]}, "row_cones[0] ends at 4, but there are only 3"),
        ({"row_cones": [Cone("second_order", 0, 3)]}, "row 0 is in a cone"),
        ({"variable_cones": [Cone("power", 0, 2)]}, "variable_cones[0] needs positive weights"),
        ({"variable_cones": [Cone("second_order", 0, 2, [1])]}, "variable_cones[0] has weights"),
        ({"variable_cones": [Cone("exponential", 0, 2)]}, "has size 2, but needs exactly 3"),
        (
            {"variable_cones": [Cone("second_order", 0, 2)] * 2},
            "variable_cones[0] and variable_cones[1] overlap",
        ),
    ],
)
def test_bad_arguments_are_named(changes, message):
    with pytest.raises(halcone.InvalidInput, match=re.escape(message)):
        workshop(**changes)


def test_an_empty_list_of_weights_is_none():
    problem = workshop(variable_cones=[Cone("second_order", 0, 2, [])])
    assert problem.variable_cones == (Cone("second_order", 0, 2),)


def test_a_nonconvex_objective_is_refused():
    with pytest.raises(ValueError, match="concave|convex"):
        halcone.solve(workshop(quadratic=np.eye(2)))


def test_problems_without_rows_or_columns():
    assert halcone.solve(halcone.Problem([1], variable_lower=2)).primal.tolist() == [2]
    nothing = halcone.solve(halcone.Problem([], objective_constant=3))
    assert (nothing.status, nothing.primal_objective, nothing.primal.shape) == ("optimal", 3, (0,))
