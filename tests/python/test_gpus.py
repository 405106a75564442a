import pytest

import halcone


def test_the_survey_agrees_with_a_solve():
    survey = halcone.survey_gpus()
    problem = halcone.Problem(objective=[1], variable_lower=1)
    if survey.gpus:
        assert not survey.obstacle
        for gpu in survey.gpus:
            assert gpu.name in str(survey)
            if gpu.usable:
                assert halcone.solve(problem, device="cuda", gpu=gpu.ordinal).device == "cuda"
    else:
        assert survey.obstacle and survey.obstacle in str(survey)
        with pytest.raises(halcone.DeviceError) as refusal:
            halcone.solve(problem, device="cuda")
        assert survey.obstacle in str(refusal.value)
