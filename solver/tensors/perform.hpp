// A team's part in a Task.
#pragma once

#include "solver/tensors/judge.hpp"
#include "solver/tensors/screen.hpp"

namespace halcone::tensors {

/// `value(i)` is for entry i of the variables and then the rows.
template <class Team, class Value>
HALCONE_HOST_DEVICE void store_answer(const tables::ScenarioView<Team>& view, const Task& task,
                                      std::int64_t scenario, const Value& value) {
  double* primal = task.answers[Field::primal][scenario];
  double* dual = task.answers[Field::dual][scenario];
  view.for_each(view.size,
                [&](int i) { (view.is_row(i) ? dual[i - view.variables] : primal[i]) = value(i) + 0.0; });
}

/// As batch::pack_inputs.
template <class Team>
HALCONE_HOST_DEVICE void pack(const tables::ScenarioView<Team>& view, const Task& task, tables::Room& room,
                              double* inputs) {
  const tables::Structure& structure = view.structure;
  const auto store = [&](Field field, int i, double value) {
    if (task.input_offsets[field] >= 0) inputs[task.input_offsets[field] + i] = value + 0.0;
  };
  view.for_each(view.size, [&](int i) {
    const bool of_row = view.is_row(i);
    const int own = of_row ? i - view.variables : i;
    store(of_row ? Field::row_lower : Field::variable_lower, own, view.bounds(i).lower);
    store(of_row ? Field::row_upper : Field::variable_upper, own, view.bounds(i).upper);
    store(of_row ? Field::dual : Field::primal, own, (of_row ? structure.sign : 1) * view.given_point(i));
    if (!of_row) store(Field::objective, i, view.cost(i));
  });
  if (!view.own_values) return;
  const MeantMatrix<Team> matrix(view, room);
  matrix.find_noise();
  view.team.for_each_item(structure.lines, [&](const auto& part, int j) {
    if (view.is_row(j)) return;
    part.for_each(structure.starts[j], structure.starts[j + 1], [&](int k) {
      const std::int32_t in_quadratic = structure.sources[k] - structure.constraint_entries;
      if (in_quadratic >= 0) return store(Field::quadratic, in_quadratic, view.values[k]);
      store(Field::constraints, structure.sources[k], matrix.counts(j, k) ? view.values[k] : 0);
    });
  });
}

/// Does the task for the scenario at this position in it.
template <class Team>
HALCONE_HOST_DEVICE void perform(const Task& task, const Team& team, std::int64_t position,
                                 tables::Room room) {
  const auto scenario = task.scenarios ? static_cast<std::int64_t>(task.scenarios[position]) : position;
  const tables::ScenarioView<Team> view(team, task.structure, task.data, scenario, room);
  view.gather_values();
  if (task.kind == Task::Kind::pack)
    return pack(view, task, room, task.exchange + position * task.input_size);
  if (task.kind == Task::Kind::screen) {
    const Screen<Team> screen(view, task, room);
    const tables::Table& quadratic = task.data[Field::quadratic];
    Screening screening{.rest = screen.check_data()};
    if (quadratic.data && (quadratic.stride != 0 || scenario == 0))
      screening.quadratic = screen.check_quadratic();
    if (team.leads()) task.screenings[position] = screening;
    return store_answer(view, task, scenario, [&](int i) { return view.given_point(i); });
  }
  Judge<Team> judge(view, room);
  const batch::Judgement judgement =
      judge.judge(task.exchange + position * view.size, task.tolerances, task.norm);
  if (team.leads()) task.judgements[position] = judgement;
  store_answer(view, task, scenario,
               [&](int i) { return (view.is_row(i) ? task.structure.sign : 1) * judge.point[i]; });
}

/// The doubles that a team needs for any kind of task on these data.
inline std::int64_t room_size(const Task& task) {
  tables::Room for_screen;
  const tables::ScenarioView<kernels::SoloTeam> view({}, task.structure, task.data, 0, for_screen);
  tables::Room for_judge = for_screen;
  const Screen<kernels::SoloTeam> screen(view, task, for_screen);
  const Judge<kernels::SoloTeam> judge(view, for_judge);
  return std::max(for_screen.used, for_judge.used);
}

}  // namespace halcone::tensors
