#include "evaluate/blocks/step_writer.hpp"

#include <algorithm>
#include <utility>

#include "evaluate/assembler.hpp"
#include "evaluate/expansions.hpp"
#include "graph/primitives.hpp"
#include "serrate/abi/binomial.hpp"

namespace serrate::detail {
namespace {

/// A team's scratch holds an extent for each domain, and a room for each buffer.
constexpr int most_domains = 1024;
constexpr int most_buffers = 384;

/// The entries of a table of combinations, for the longest lists that keep all such tables small.
std::vector<std::int32_t> entries_of(const Node& table) {
  const bool are_counts = table.primitive == Primitive::binomials;
  const Index members = are_counts ? table.bits : DistanceTable::of(table).members;
  Index longest = members;
  while (abi::choose(longest + 1, members) <= largest_host_table) ++longest;
  const std::vector<Index> entries =
      table_on_host(table, are_counts ? longest + 1 : abi::choose(longest, members));
  return {entries.begin(), entries.end()};
}

}  // namespace

StepWriter::StepWriter(const RowGraph& graph, const abi::Traits& traits)
    : graph_(&graph), traits_(&traits), domains_{{graph.rows, 0}} {
  for (const auto& [key, domain] : graph.domains) {
    if (domain.is_divided) number_of(key);
  }
  plan_.counts.divided_domains = static_cast<int>(domains_.size());
  plan_.measure = graph.measure;
  plan_.faults = graph.faults;
  plan_.structure = graph.structure;
  plan_.results = plan_.counts.domains = static_cast<int>(graph.domains.size());
}

std::int16_t StepWriter::number_of(Index key) {
  return domains_.try_emplace(key, static_cast<std::int16_t>(domains_.size())).first->second;
}

std::optional<Placement::Held> StepWriter::held(const Node& node) const {
  if (const auto found = places_.find(&node); found != places_.end()) return found->second.held;
  const auto input = graph_->inputs.find(&node);
  if (input == graph_->inputs.end()) return std::nullopt;
  const RowInput::Use use = input->second.use;
  if (use == RowInput::Use::host_table) return Held{DType::int32, 0, largest_host_table};
  const bool is_read = use == RowInput::Use::slice || use == RowInput::Use::table;
  return is_read ? std::optional(Held{node.dtype}) : std::nullopt;
}

Index StepWriter::most_items(const Node& node) const {
  return node.is_row_local && !node.uniform ? abi::most_block_items : INT32_MAX;
}

StepWriter::Place StepWriter::place_of_input(const Node& node) {
  const RowInput& input = graph_->inputs.at(&node);
  const bool is_divided =
      input.use == RowInput::Use::slice || input.use == RowInput::Use::positions;
  const std::int16_t domain = is_divided ? number_of(node.domain.key) : abi::BlockOperand::none;
  const auto [number, is_new] = inputs_.try_emplace(&node, static_cast<int>(plan_.inputs.size()));
  if (is_new) {
    plan_.inputs.push_back({input.use, input.original, domain});
    if (input.use == RowInput::Use::host_table) plan_.inputs.back().entries = entries_of(node);
  }
  const DType dtype = input.use == RowInput::Use::host_table ? DType::int32 : node.dtype;
  return {.held = {dtype},
          .operand = {.domain = domain,
                      .extra = node.domain.is_closed,
                      .item_bytes = static_cast<std::uint8_t>(item_size(dtype))},
          .whole = number->second};
}

StepWriter::Place StepWriter::place_of(const Node& node) {
  const auto found = places_.find(&node);
  return found != places_.end() ? found->second : place_of_input(node);
}

StepWriter::Place StepWriter::new_buffer(const Node& node, Held held) {
  return {.held = held,
          .operand = {.domain = number_of(node.domain.key),
                      .extra = node.domain.is_closed,
                      .item_bytes = static_cast<std::uint8_t>(item_size(held.dtype))},
          .buffer = buffer_count_++};
}

StepWriter::Place StepWriter::bits_of(const Node& selection, bool words) {
  if (!places_.contains(&selection)) {
    hold(selection, new_buffer(selection, {DType::int64}));
    ++buffer_count_;
  }
  Place place = places_.at(&selection);
  place.operand.shift = 6;
  place.operand.extra = words ? 1 : 2;
  place.buffer += words ? 0 : 1;
  return place;
}

abi::Operand StepWriter::refer(const Place& place, bool is_written, Index first) {
  Use use{place, is_written};
  use.place.operand.first =
      static_cast<std::int32_t>(first >= 0 && first < INT32_MAX ? first : INT32_MAX);
  const auto same = std::ranges::find_if(uses_, [&](const Use& other) {
    return other.place.buffer == place.buffer && other.place.whole == place.whole &&
           other.place.is_output == place.is_output &&
           other.place.operand.first == use.place.operand.first;
  });
  const Index number = same - uses_.begin();
  if (same == uses_.end()) uses_.push_back(use);
  // A constant has no address, so any address tells a reference from one.
  return {this, number};
}

abi::Operand StepWriter::from(const Node& node, Index first) {
  return refer(place_of(node), false, first);
}

Placement::Bits StepWriter::selection(const Node& node) {
  return {refer(bits_of(node, true), false), refer(bits_of(node, false), false)};
}

std::optional<abi::Operand> StepWriter::parameter(const Node& node) {
  if (!graph_->inputs.contains(&node)) return std::nullopt;
  return refer(place_of_input(node), false);
}

void StepWriter::add_operand(const Use& use) {
  const Place& place = use.place;
  if (place.whole >= 0)
    plan_.bindings.push_back(
        {plan_.operands.size(), place.is_output, static_cast<std::size_t>(place.whole)});
  plan_.operands.push_back(place.operand);
  plan_.operands.back().is_written = use.is_written;
  buffers_.push_back(place.buffer);
}

bool StepWriter::begin(const Lowering& lowering) {
  int operands = 0;
  const std::optional<abi::Program> program =
      assemble(lowering.steps(), traits_->reuses_inputs, traits_->block_slots, &operands);
  if (!program) return false;
  plan_.counts.slots = std::max(plan_.counts.slots, program->slots);
  for (abi::Instruction code :
       std::span(program->instructions, static_cast<std::size_t>(program->length))) {
    const auto op = static_cast<abi::Op>(code.code() / abi::Instruction::lanes);
    const auto lane = static_cast<abi::Lane>(code.code() % abi::Instruction::lanes);
    if (op == abi::Op::load || op == abi::Op::gather) {
      // Only the first step to read a whole column finds it outside the cache.
      const Place& place =
          uses_[static_cast<std::size_t>(program->operands[code.operand()].value)].place;
      const bool is_cached = place.whole < 0 || !inputs_read_.insert(place.whole).second;
      code = {op,       lane,     code.storage(), code.operand(),
              code.a(), code.b(), is_cached,      code.result()};
    }
    plan_.instructions.push_back(code);
  }
  for (const abi::Operand& operand :
       std::span(program->operands, static_cast<std::size_t>(operands))) {
    add_operand(operand.address != nullptr
                    ? uses_[static_cast<std::size_t>(operand.value)]
                    : Use{{.held = {}, .operand = {.whole = operand}}, false});
  }
  return true;
}

std::uint8_t StepWriter::operand(const Place& place, bool is_written) {
  std::size_t number = first_operand_;
  while (number < buffers_.size() && (place.buffer < 0 || buffers_[number] != place.buffer ||
                                      plan_.operands[number].first != 0))
    ++number;
  if (number == buffers_.size()) add_operand({place, is_written});
  return static_cast<std::uint8_t>(number - first_operand_);
}

void StepWriter::end(abi::BlockStep step) {
  step.first_instruction = static_cast<std::int32_t>(first_instruction_);
  step.instructions = static_cast<std::int16_t>(plan_.instructions.size() - first_instruction_);
  step.first_operand = static_cast<std::int32_t>(first_operand_);
  step.operands = static_cast<std::int16_t>(plan_.operands.size() - first_operand_);
  plan_.steps.push_back(step);
  first_instruction_ = plan_.instructions.size();
  first_operand_ = plan_.operands.size();
  uses_.clear();
}

// A room that is free goes to a column of the same domain if it can, and else to any: the most
// recently used first, which is the most likely to be in a cache.
void StepWriter::share_buffers() {
  std::vector<std::size_t> last_uses(static_cast<std::size_t>(buffer_count_));
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (buffers_[i] >= 0) last_uses[buffers_[i]] = i;
  }
  std::vector<std::int16_t> rooms(last_uses.size(), abi::BlockOperand::none);
  std::vector<abi::BlockOperand> free;
  for (const abi::BlockStep& step : plan_.steps) {
    std::vector<abi::BlockOperand> freed;
    for (std::size_t i = step.first_operand; i < std::size_t(step.first_operand) + step.operands;
         ++i) {
      if (buffers_[i] < 0) continue;
      abi::BlockOperand& operand = plan_.operands[i];
      std::int16_t& room = rooms[buffers_[i]];
      if (room == abi::BlockOperand::none && free.empty()) {
        room = static_cast<std::int16_t>(std::min(plan_.counts.buffers++, most_buffers));
      } else if (room == abi::BlockOperand::none) {
        const auto alike =
            std::find_if(free.rbegin(), free.rend(), [&](const abi::BlockOperand& other) {
              return other.domain == operand.domain && other.item_bytes >= operand.item_bytes &&
                     other.shift <= operand.shift;
            });
        const auto chosen = alike != free.rend() ? std::prev(alike.base()) : std::prev(free.end());
        room = chosen->buffer;
        free.erase(chosen);
      }
      operand.buffer = room;
      if (last_uses[buffers_[i]] == i) freed.push_back(operand);
    }
    free.insert(free.end(), freed.begin(), freed.end());
  }
}

BlockPlan StepWriter::finish() && {
  share_buffers();
  const bool fits = plan_.counts.buffers <= most_buffers && plan_.counts.domains <= most_domains &&
                    plan_.counts.divided_domains <= most_domains / 8;
  return fits ? std::move(plan_) : BlockPlan();
}

}  // namespace serrate::detail
