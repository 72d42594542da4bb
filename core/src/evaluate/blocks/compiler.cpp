#include "evaluate/blocks/compiler.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>
#include <utility>

#include "evaluate/blocks/keeping.hpp"
#include "evaluate/blocks/step_writer.hpp"
#include "graph/print.hpp"
#include "support/text.hpp"

namespace serrate::detail {
namespace {

using abi::Op;
using Action = abi::BlockStep::Action;
using Kind = Node::Kind;
using Place = StepWriter::Place;

constexpr Placement::Held positions{DType::int32, 0, abi::most_block_items};

/// Unwinds the compiler when an expression cannot be cut small enough.
struct TooLarge {};

/// What a step's program does with one expression.
struct Want {
  enum class As : std::uint8_t {
    narrowest,  // In memory, in as few bytes as its bounds allow.
    own,        // The same, and in a buffer of the block's own.
    exact,      // In memory, in its own dtype.
    output,     // In `place`.
    check,
  };

  NodePtr node;
  As as;
  Place place{};
};

class Compiler {
 public:
  Compiler(const RowGraph& graph, const abi::Traits& traits, bool keeps, bool explains)
      : graph_(&graph), writer_(graph, traits), explains_(explains) {
    if (keeps) kept_ = choose_kept(graph);
  }

  BlockPlan run() {
    for (const bool weighs : {true, false}) {
      for (const RowSink& sink : graph_->sinks) {
        if (sink.kind == RowSink::Kind::tally && bool(sink.weights) == weighs)
          cells_[&sink] = std::exchange(counts().bins, counts().bins + sink.key);
      }
      if (weighs) counts().weighted_bins = counts().bins;
    }
    for (const RowSink& sink : graph_->sinks) add(sink);
    // A domain with several extents is one only because their sizes are equal, until they agree.
    for (const auto& [key, domain] : graph_->domains) {
      define(key);
      for (const Extent& extent : std::span(domain.extents).subspan(key == graph_->rows ? 0 : 1))
        settle(key, extent);
    }
    while (!checks_.empty()) run_checks();
    return std::move(writer_).finish();
  }

 private:
  abi::Blocks& counts() { return writer_.plan().counts; }
  bool is_held(const Node& node) const { return writer_.held(node).has_value(); }
  bool is_input(const Node& node, RowInput::Use use) const {
    const auto input = graph_->inputs.find(&node);
    return input != graph_->inputs.end() && input->second.use == use;
  }
  static abi::Lane lane_of(const Place& place) { return abi::lane_of(place.held.dtype); }

  /// The number of a domain, after the step that gives its extent.
  std::int16_t define(Index key) {
    if (key != graph_->rows && !defined_.contains(key))
      settle(key, graph_->domains.at(key).extents.front());
    return writer_.number_of(key);
  }

  void settle(Index key, const Extent& extent) {
    if (extent.node) return hold(extent.node);
    abi::BlockStep step{.action = Action::combine,
                        .domain = define(extent.a),
                        .other = define(extent.b),
                        .x = extent.x,
                        .y = extent.y};
    finish(aimed(step, key), "combine", {});
  }

  /// Makes the step give or check the extent of the domain `key`.
  abi::BlockStep aimed(abi::BlockStep step, Index key) {
    step.target = writer_.number_of(key);
    step.defines = key != graph_->rows && defined_.insert(key).second;
    return step;
  }

  /// The domain's first extent must come first, and may be this very node's.
  void define_before(const Node& node) {
    const RowDomain& domain = graph_->domains.at(node.drift);
    if (domain.extents.empty() || domain.extents.front().node.get() != &node) define(node.drift);
  }

  void finish(const abi::BlockStep& step, const char* action, const NodePtr& result) {
    writer_.end(step);
    if (!explains_) return;
    std::string& text = writer_.plan().text;
    text += detail::text("     step ", writer_.plan().steps.size(), ": ", action, "\n");
    if (result) computed_.push_back(result);
    for (const NodePtr& node : std::exchange(computed_, {}))
      text += printer_.lines_for(*node, "       ");
  }

  /// Holds what the expression needs, and lists the kept nodes that its own program can store.
  void prepare(const NodePtr& node, bool is_aligned, std::set<std::pair<const Node*, bool>>& seen,
               std::vector<NodePtr>& sides, bool is_root = false) {
    if (!seen.emplace(node.get(), is_aligned).second || node->uniform) return;
    if (is_input(*node, RowInput::Use::slice)) define(node->domain.key);
    if (is_held(*node)) return;
    const bool is_kept = kept_.contains(node.get()) && !is_root;
    if (node->kind == Kind::primitive || node->kind == Kind::stored || (is_kept && !is_aligned))
      return hold(node);
    for (std::size_t i = 0; i < node->inputs.size(); ++i) {
      const NodePtr& input = node->inputs[i];
      const bool stays = (i != 0 || node->kind == Kind::compute) && input->domain == node->domain;
      prepare(input, is_aligned && stays, seen, sides);
    }
    if (is_kept) sides.push_back(node);
    if (node->kind == Kind::gather && is_input(*node->inputs[0], RowInput::Use::host_table))
      guard(*node);
  }

  /// A list that is too long for a host table gives the blocks up, as a failed check does.
  void guard(const Node& lookup) {
    const Place table = writer_.place_of(*lookup.inputs[0]);
    const Column fault =
        Column(lookup.inputs[1]) >= std::ssize(writer_.plan().inputs[table.whole].entries);
    if (guards_.insert(fault.node()).second) checks_.push_back(fault.node());
  }

  /// Begins a step whose program does what is wanted, and sets the places of the wanted columns.
  /// The program also takes any checks of its domain that need no step before them.
  abi::BlockStep begin(std::span<Want> wants) {
    const Domain domain = wants[0].node->domain;
    const std::int16_t number = define(domain.key);
    for (bool takes_checks = true;; takes_checks = false) {
      std::set<std::pair<const Node*, bool>> seen;
      std::vector<NodePtr> sides;
      for (const Want& want : wants) prepare(want.node, true, seen, sides, true);
      std::erase_if(sides, [&](const NodePtr& side) { return is_held(*side); });
      std::vector<NodePtr> checks;
      for (const NodePtr& check : checks_) {
        if (takes_checks && check->domain == domain && is_ready(*check, true, seen))
          checks.push_back(check);
      }
      NodePtr part;
      if (try_program(wants, sides, checks, part)) {
        std::erase_if(checks_,
                      [&](const NodePtr& check) { return std::ranges::count(checks, check) > 0; });
        return {.extra = domain.is_closed, .domain = number};
      }
      if (!checks.empty()) continue;
      const auto unheld =
          std::ranges::find_if(wants, [&](const Want& want) { return !is_held(*want.node); });
      if (!sides.empty()) {
        hold(sides[(sides.size() - 1) / 2]);
      } else if (unheld != wants.end() &&
                 std::any_of(unheld + 1, wants.end(),
                             [&](const Want& want) { return !is_held(*want.node); })) {
        hold(unheld->node);
      } else {
        if (!part) throw TooLarge();
        hold(part);
      }
    }
  }

  /// Whether a program that has `seen` some nodes can compute one more cheaply.
  bool is_ready(const Node& node, bool is_aligned,
                const std::set<std::pair<const Node*, bool>>& seen, int depth = 0) const {
    constexpr int deepest = 3;
    if (node.uniform || seen.contains({&node, is_aligned})) return true;
    if (is_held(node))
      return !is_input(node, RowInput::Use::slice) || node.domain.key == graph_->rows ||
             defined_.contains(node.domain.key);
    if (depth == deepest || node.kind != Kind::compute) return false;
    return std::ranges::all_of(node.inputs, [&](const NodePtr& input) {
      return is_ready(*input, is_aligned, seen, depth + 1);
    });
  }

  /// If the program does not fit, `part` is set to an expression that would best be computed first.
  bool try_program(std::span<Want> wants, std::span<const NodePtr> sides,
                   std::span<const NodePtr> checks, NodePtr& part) {
    Lowering lowering(writer_);
    std::vector<std::pair<NodePtr, Place>> stored;
    bool is_short = true;
    const auto keep = [&](const NodePtr& node) {
      const auto known = std::ranges::find(stored, node, &std::pair<NodePtr, Place>::first);
      if (known != stored.end()) return known->second;
      is_short = is_short && lowering.keep(node, node->drift != 0, [&](Placement::Held held) {
        if (node->domain.is_closed && node->drift != 0 && graph_->domains.contains(node->drift))
          held = positions;
        return writer_.refer(stored.emplace_back(node, writer_.new_buffer(*node, held)).second,
                             true);
      });
      return is_short ? stored.back().second : Place();
    };
    for (const NodePtr& side : sides) keep(side);
    for (Want& want : wants) {
      const Node& node = *want.node;
      const std::optional<Placement::Held> held = writer_.held(node);
      if (want.as == Want::As::check) {
        is_short = is_short && lowering.add({want.node, Op::check});
      } else if (want.as == Want::As::output ||
                 (want.as == Want::As::exact && node.dtype == DType::int64 &&
                  (!held || held->dtype != node.dtype))) {
        if (want.as == Want::As::exact) want.place = writer_.new_buffer(node, {node.dtype});
        is_short =
            is_short && lowering.add({want.node, Op::store, writer_.refer(want.place, true)});
      } else {
        const bool suits = held && (want.as != Want::As::own || writer_.place_of(node).buffer >= 0);
        want.place = suits ? writer_.place_of(node) : keep(want.node);
      }
    }
    for (const NodePtr& check : checks) is_short = is_short && lowering.add({check, Op::check});
    if (!is_short || !writer_.begin(lowering)) {
      part = lowering.best_part([&](const NodePtr& node) {
        return !node->uniform && std::ranges::count(wants, node, &Want::node) == 0;
      });
      return false;
    }
    for (const auto& [node, place] : stored) writer_.hold(*node, place);
    if (explains_) {
      for (const Want& want : wants) computed_.push_back(want.node);
      computed_.insert(computed_.end(), checks.begin(), checks.end());
    }
    return true;
  }

  /// Begins a step whose action reads one column, as its operand `a`.
  abi::BlockStep begin(Action action, const NodePtr& node, Want::As as, Place* place = nullptr) {
    Want want{node, as};
    abi::BlockStep step = begin({&want, 1});
    step.action = action;
    step.lane = lane_of(want.place);
    step.a = writer_.operand(want.place, false);
    if (place != nullptr) *place = want.place;
    return step;
  }

  /// The same for an action on the lists of its node's second input.
  abi::BlockStep begin_on_lists(Action action, const Node& node) {
    const NodePtr& lists = node.inputs[1];
    define(node.domain.key);
    if (!lists->uniform) hold(lists);
    abi::BlockStep step = begin(action, node.inputs[0], Want::As::exact);
    if (lists->uniform) {
      step.x = lists->bits;
    } else {
      step.b = writer_.operand(offsets_in(*lists), false);
    }
    return step;
  }

  Place offsets_in(const Node& lists) {
    const Place place = writer_.place_of(lists);
    if (place.held.dtype != DType::int32) throw TooLarge();
    return place;
  }

  void finish_column(abi::BlockStep step, const NodePtr& node, Placement::Held held,
                     const char* action) {
    const Place place = writer_.new_buffer(*node, held);
    step.c = writer_.operand(place, true);
    writer_.hold(*node, place);
    finish(step, action, node);
  }

  /// Adds the steps that put a node in the block's memory, unless it is there.
  void hold(const NodePtr& node) {
    if (is_input(*node, RowInput::Use::slice)) define(node->domain.key);
    if (is_held(*node)) return;
    if (node->kind == Kind::stored) return hold_positions(node);
    if (node->kind == Kind::primitive) return hold_primitive(node);
    define(node->domain.key);
    if (!is_held(*node)) finish(begin(Action::none, node, Want::As::narrowest), "map", {});
  }

  void hold_positions(const NodePtr& node) {
    const std::int16_t domain = define(node->domain.key);
    define_before(*node);
    if (is_held(*node)) return;
    const bool are_offsets = node->domain.is_closed;
    abi::BlockStep step{.action = are_offsets ? Action::bound : Action::rebase,
                        .lane = abi::Lane::i64,
                        .domain = domain};
    step.a = writer_.operand(writer_.place_of_input(*node), false);
    finish_column(aimed(step, node->drift), node,
                  are_offsets ? positions : Placement::Held{DType::int32},
                  are_offsets ? "bound" : "rebase");
  }

  void hold_primitive(const NodePtr& node) {
    const NodePtr& first = node->inputs[0];
    const char* name = traits_of(node->primitive)
                           .name.data();  // NOLINT(bugprone-suspicious-stringview-data-usage)
    if (node->primitive == Primitive::scan) {
      define_before(*node);
      finish_column(aimed(begin(Action::scan, first, Want::As::narrowest), node->drift), node,
                    positions, name);
    } else if (node->primitive == Primitive::selection) {
      define_before(*node);
      abi::BlockStep step = begin(Action::selection, first, Want::As::own);
      step.b = writer_.operand(writer_.bits_of(*node, true), true);
      step.c = writer_.operand(writer_.bits_of(*node, false), true);
      finish(aimed(step, node->drift), name, node);
    } else if (node->primitive == Primitive::selected) {
      hold(first);
      abi::BlockStep step{.action = Action::selected};
      step.a = writer_.operand(writer_.bits_of(*first, true), false);
      step.b = writer_.operand(writer_.bits_of(*first, false), false);
      finish_column(step, node, positions, name);
    } else if (node->primitive == Primitive::expand) {
      define(node->domain.key);
      hold(first);
      abi::BlockStep step{.action = Action::expand};
      step.b = writer_.operand(offsets_in(*first), false);
      finish_column(step, node, positions, name);
    } else if (node->primitive == Primitive::sort) {
      finish_column(begin_on_lists(Action::sort, *node), node, positions, name);
    } else {
      abi::BlockStep step = begin_on_lists(Action::fold, *node);
      step.fold = static_cast<abi::Fold>(node->bits);
      const bool locates = step.fold == abi::Fold::argmin || step.fold == abi::Fold::argmax;
      finish_column(step, node,
                    locates ? Placement::Held{DType::int32, -1, positions.high}
                            : Placement::Held{node->dtype},
                    name);
    }
  }

  /// Runs the oldest check that no program has taken.
  void run_checks() {
    Want want{checks_.front(), Want::As::check};
    checks_.erase(checks_.begin());
    finish(begin({&want, 1}), "check", {});
  }

  void add(const RowSink& sink) {
    BlockPlan::Output output{sink.kind, sink.original};
    switch (sink.kind) {
      case RowSink::Kind::check:
        if (guards_.insert(sink.node).second) checks_.push_back(sink.node);
        return;
      case RowSink::Kind::extent: output.number = define(sink.key); break;
      case RowSink::Kind::largest: {
        abi::BlockStep step = begin(Action::largest, sink.node, Want::As::narrowest);
        output.number = step.x = writer_.plan().results++;
        finish(step, "largest", {});
        break;
      }
      case RowSink::Kind::tally: output.number = add_tally(sink); break;
      case RowSink::Kind::column: add_column(sink, output); break;
    }
    writer_.plan().outputs.push_back(output);
    // A check that waits keeps its columns alive.
    while (!checks_.empty()) run_checks();
  }

  Index add_tally(const RowSink& sink) {
    std::vector<Want> wants;
    wants.push_back({sink.node, Want::As::narrowest});
    if (sink.weights && sink.weights->domain != sink.node->domain) hold(sink.weights);
    if (sink.weights) wants.push_back({sink.weights, Want::As::exact});
    abi::BlockStep step = begin(wants);
    step.action = Action::tally;
    step.lane = lane_of(wants[0].place);
    step.weighs = bool(sink.weights);
    step.a = writer_.operand(wants[0].place, false);
    step.b = writer_.operand(wants.back().place, false);
    step.x = cells_.at(&sink);
    step.y = sink.key;
    finish(step, "tally", {});
    return step.x;
  }

  void add_column(const RowSink& sink, BlockPlan::Output& output) {
    const Node& node = *sink.node;
    output.domain = define(node.domain.key);
    output.is_in_place = sink.is_in_place;
    if (sink.is_in_place) {
      Want want{sink.node,
                Want::As::output,
                {.held = {node.dtype},
                 .operand = {.domain = static_cast<std::int16_t>(output.domain),
                             .item_bytes = static_cast<std::uint8_t>(item_size(node.dtype))},
                 .whole = static_cast<int>(writer_.plan().outputs.size()),
                 .is_output = true}};
      if (kept_.contains(&node)) hold(sink.node);
      return finish(begin({&want, 1}), "store", {});
    }
    output.has_positions = node.drift != 0;
    const std::int16_t target = define(output.has_positions ? node.drift : graph_->rows);
    Place place;
    abi::BlockStep step = begin(Action::append, sink.node, Want::As::own, &place);
    output.is_narrow = place.held.dtype != node.dtype;
    output.number = step.x = counts().appended++;
    step.y = item_size(place.held.dtype);
    step.target = target;
    finish(step, "append", {});
  }

  const RowGraph* graph_;
  StepWriter writer_;
  std::unordered_set<const Node*> kept_;
  std::set<Index> defined_;
  std::map<const RowSink*, Index> cells_;
  /// Every check so far, and those that no step has yet.
  std::set<NodePtr> guards_;
  std::vector<NodePtr> checks_;
  bool explains_;
  Printer printer_{"b"};
  /// For the text: the roots of the step that has begun.
  std::vector<NodePtr> computed_;
};

}  // namespace

BlockPlan compile_blocks(const RowGraph& graph, const abi::Traits& traits, bool keeps,
                         bool explains) {
  const BuildScope scope({}, graph.scope);
  try {
    return Compiler(graph, traits, keeps, explains).run();
  } catch (const TooLarge&) {
    return {};
  }
}

}  // namespace serrate::detail
