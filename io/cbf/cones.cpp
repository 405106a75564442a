#include "io/cbf/cones.hpp"

#include <map>

#include "io/model/cones.hpp"
#include "io/model/memory.hpp"
#include "io/model/semidefinite.hpp"
#include "io/text/fields.hpp"

namespace halcone::io::cbf {

void Structure::add_matrix(std::int32_t order) {
  orders.push_back(order);
  if (order >= sparse_order) left_out += packed_size(order) - order;
  packed_starts.push_back(packed_starts.back() + packed_size(order));
}

ConeLine parse_cone_line(std::string_view name, std::string_view size, const PowerTables& tables) {
  const std::size_t colon = name.starts_with('@') ? name.find(':') : name.npos;
  ConeLine cone{look_up(name.substr(colon + 1), cone_names)};
  const std::optional<Sign> sign = look_up(name, signs);
  if (!sign && (!cone.kind || is_power(*cone.kind) != (colon != name.npos))) {
    fail_expected("a cone (F, L+, L-, L=, Q, QR, EXP, EXP*, @k:POW or @k:POW*)", name);
  }
  cone.size = parse_integer(size, 0, most_entries, "a cone's size");
  if (sign) cone.sign = *sign;
  if (!cone.kind) return cone;

  std::size_t weights = 0;
  if (is_power(*cone.kind)) {
    const PowerWeights& table = tables.of(*cone.kind);
    cone.weights =
        parse_integer(name.substr(1, colon - 1), 0, std::ssize(table) - 1,
                      cone.kind == ConeKind::power ? "a vector of POWCONES" : "a vector of POW*CONES");
    weights = table[cone.weights].size();
  }
  require_cone_size(0, name, *cone.kind, cone.size, weights);
  return cone;
}

Domain make_domain(const Structure& structure, const SparseBlocks& blocks, const PowerTables& tables,
                   int threads) {
  Domain domain;
  assign_large(domain.lower, blocks.size(), 0, threads);
  assign_large(domain.upper, blocks.size(), infinity, threads);
  make_room(domain.cones, structure.cones.size() + structure.orders.size(), 1);

  // The domain lists the weights that it uses, in order of first use.
  std::map<const std::vector<double>*, std::int32_t> listed;
  const auto place_of = [&](const std::vector<double>& weights) {
    const auto [place, is_new] = listed.try_emplace(&weights, listed.size());
    if (is_new) domain.power_weights.push_back(weights);
    return place->second;
  };
  std::int32_t start = 0;
  for (const ConeLine& line : structure.cones) {
    if (line.kind) {
      const std::int32_t weights = line.weights < 0 ? -1 : place_of(tables.of(*line.kind)[line.weights]);
      domain.cones.push_back({*line.kind, start, line.size, weights});
    }
    if (line.sign == Sign::free || line.sign == Sign::nonpositive) {
      std::fill_n(domain.lower.begin() + start, line.size, -infinity);
    }
    if (line.sign == Sign::zero || line.sign == Sign::nonpositive) {
      std::fill_n(domain.upper.begin() + start, line.size, 0);
    }
    start += line.size;
  }
  blocks.add_cones(domain);
  return domain;
}

}  // namespace halcone::io::cbf
