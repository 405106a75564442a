import copy
import json

import numpy as np
import pytest
from differences import DATA, central_differences, every_cone, random_change, values_of, with_values

import halcone

torch = pytest.importorskip("torch")


def tensors(arrays, device, **keywords):
    return {name: torch.tensor(array, device=device, **keywords) for name, array in arrays.items()}


def test_a_layer_has_the_derivatives_of_central_differences_in_both_modes(device):
    problem = every_cone()
    change = random_change(problem)
    expected = central_differences(problem, change)
    data = tensors({name: values_of(problem, name) for name in DATA}, device, requires_grad=True)
    layer = halcone.torch.Layer(problem, tolerance=1e-10)
    point = torch.cat(layer(**data))
    assert (point.device.type, layer.solution.device) == (device, device)
    loss = np.cos(np.arange(expected.size))
    (point @ torch.tensor(loss, device=device)).backward()
    along = sum(data[name].grad.cpu().numpy() @ change[name] for name in DATA)
    assert along == pytest.approx(loss @ expected, rel=1e-4)

    dual = torch.autograd.forward_ad
    with dual.dual_level():
        moving = {
            name: dual.make_dual(data[name].detach(), rate) for name, rate in tensors(change, device).items()
        }
        rates = dual.unpack_dual(torch.cat(layer(**moving))).tangent
    assert np.linalg.norm(rates.cpu().numpy() - expected) < 1e-4 * np.linalg.norm(expected)


def test_a_batch_sums_the_gradient_of_what_it_shares_and_starts_from_the_last_step(device):
    problem = every_cone()
    arrays = {
        "objective": np.outer([1, 1.1, 1.2], problem.objective),
        "constraints": problem.constraints.data,
    }
    data = tensors(arrays, device, dtype=torch.float32, requires_grad=True)
    layer = halcone.torch.Layer(problem, tolerance=1e-8, method="pdhg")
    primal, _ = layer(**data)
    assert (primal.dtype, primal.shape) == (torch.float32, (3, 36))
    primal.sum().backward()
    expected = 0
    for costs in arrays["objective"]:
        alone = with_values(problem, objective=costs)
        expected += halcone.gradient(
            alone, halcone.solve(alone, tolerance=1e-10), primal=np.ones(36)
        ).constraints.data
    assert data["constraints"].grad.cpu().numpy() == pytest.approx(expected, abs=1e-3)

    cold = layer.solution.iterations
    layer(**data)
    assert (layer.solution.iterations < cold / 2).all()
    assert layer(data["objective"][:2])[1].shape == (2, 28)


def test_a_layer_raises_for_a_scenario_without_a_solution_and_then_carries_on(device):
    layer = halcone.torch.Layer(halcone.Problem([0.0], variable_lower=0))
    with pytest.raises(halcone.Error, match="1 of 2 scenarios ended as dual_infeasible; the first is 1"):
        layer(torch.tensor([[1.0], [-1.0]], device=device))
    with pytest.raises(halcone.InvalidInput, match="scenario 1: the cost"):
        layer(torch.tensor([[1.0], [np.nan]], device=device))
    assert layer(torch.tensor([[1.0], [2.0]], device=device))[0].tolist() == [[0], [0]]
    assert layer(torch.empty((0, 1), device=device))[0].shape == (0, 1)


def test_a_layer_passes_gradcheck_in_each_entry_of_q_and_can_be_copied():
    problem = halcone.Problem([-1.0, 0.5], [[1, 1]], row_upper=0, quadratic=[[2, 0.5], [0.5, 1]])
    layer = copy.deepcopy(halcone.torch.Layer(problem, tolerance=1e-12))
    values = torch.tensor(problem.quadratic.data, requires_grad=True)
    assert torch.autograd.gradcheck(lambda given: layer(quadratic=given), values)


def parametrised_problem():
    cp = pytest.importorskip("cvxpy")
    pytest.importorskip("cvxpylayers")
    x, matrix = cp.Variable(4), cp.Variable((2, 2), symmetric=True)
    mix, target, cap = cp.Parameter((3, 4)), cp.Parameter(4), cp.Parameter()
    budget = cp.sum(x) == 1
    constraints = [budget, cp.norm(mix @ x) <= cap, x >= -0.2, matrix >> 0, cp.trace(matrix) <= x[0] + 1]
    cost = (
        cp.sum_squares(x - target) + cp.log_sum_exp(x) + cp.sum_squares(matrix - np.array([[2, 1], [1, -1]]))
    )
    problem = cp.Problem(cp.Minimize(cost), constraints)
    rng = np.random.default_rng(0)
    values = [rng.normal(size=(2, 3, 4)), rng.normal(size=(2, 4)), np.array(1.0)]
    return problem, [mix, target, cap], [x, matrix, budget.dual_variables[0]], values


def test_cvxpylayers_gets_the_solutions_and_gradients_that_diffcp_gives_it(device):
    problem, parameters, variables, values = parametrised_problem()
    from cvxpylayers.torch import CvxpyLayer

    def results(layer, place):
        given = [torch.tensor(value, device=place, requires_grad=True) for value in values]
        found = layer.to(place)(*given)
        sum(torch.sin(part + 1).sum() for part in found).backward()
        return np.concatenate(
            [part.detach().cpu().ravel() for part in (*found, *(leaf.grad for leaf in given))]
        )

    peer = CvxpyLayer(
        problem, parameters, variables, solver="DIFFCP", solver_args={"eps": 1e-10, "mode": "dense"}
    )
    expected = results(peer, "cpu")
    for layer in (
        halcone.torch.CvxpyLayer(problem, parameters, variables, tolerance=1e-10),
        CvxpyLayer(problem, parameters, variables, solver=halcone.cvxpylayers.Halcone(tolerance=1e-10)),
    ):
        assert results(layer, device) == pytest.approx(expected, abs=1e-4)


def test_a_parameter_may_be_in_the_quadratic_objective(device):
    cp = pytest.importorskip("cvxpy")
    pytest.importorskip("cvxpylayers")
    x, square, costs = cp.Variable(2), cp.Parameter((2, 2), PSD=True), cp.Parameter(2)
    problem = cp.Problem(cp.Minimize(0.5 * cp.quad_form(x, square) - costs @ x))
    layer = halcone.torch.CvxpyLayer(problem, [square, costs], [x], tolerance=1e-10)
    root = torch.tensor([[1, 0.5], [0.2, 2]], dtype=torch.float64, device=device, requires_grad=True)
    ones = torch.ones_like(root[0])
    (found,) = torch.autograd.grad(layer(root @ root.T, ones)[0][0], root)
    (expected,) = torch.autograd.grad(torch.linalg.solve(root @ root.T, ones)[0], root)
    assert torch.allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize("from_cvxpy", [False, True])
def test_a_training_step_on_the_gpu_keeps_to_its_stream_and_copies_no_vector_to_the_host(
    from_cvxpy, tmp_path
):
    if not torch.cuda.is_available():
        pytest.skip("no usable GPU")
    scenarios, size = 2, 2000
    if from_cvxpy:
        cp = pytest.importorskip("cvxpy")
        pytest.importorskip("cvxpylayers")
        x, costs = cp.Variable(size), cp.Parameter(size)
        problem = cp.Problem(cp.Minimize(cp.sum_squares(x) + costs @ x), [cp.norm(x) <= 1, x >= 0])
        layer = halcone.torch.CvxpyLayer(problem, [costs], [x]).cuda()
    else:
        simplex = halcone.Problem(
            np.zeros(size),
            np.ones((1, size)),
            row_lower=1,
            row_upper=1,
            variable_lower=0,
            quadratic=np.eye(size),
        )
        layer = halcone.torch.Layer(simplex)
    weights = torch.randn((scenarios, size), device="cuda", dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.SGD([weights], lr=0.1)

    def step():
        optimiser.zero_grad()
        layer(2 * weights)[0].square().sum().backward()
        optimiser.step()

    step()
    torch.cuda.synchronize()
    with (
        torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile,
        torch.cuda.stream(torch.cuda.Stream()),
    ):
        step()
        torch.cuda.synchronize()
    profile.export_chrome_trace(str(tmp_path / "trace.json"))
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    copied = [event["args"]["bytes"] for event in events if "Memcpy DtoH" in event.get("name", "")]
    print(f"{len(copied)} copies to the host, of {sum(copied)} bytes in all")
    kernels = sorted((event for event in events if event.get("cat") == "kernel"), key=lambda event: event["ts"])
    ours = [event for event in kernels if "halcone" in event["name"]]
    assert any("derivative_kernel" in event["name"] for event in ours)
    assert {event["args"]["stream"] for event in ours} == {kernels[0]["args"]["stream"]}
    assert 0 < max(copied) <= 100 * scenarios
    assert weights.grad.abs().max() > 0
