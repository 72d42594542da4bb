#include "evaluate/journal.hpp"

#include <algorithm>
#include <utility>

#include "serrate/abi/launch.hpp"
#include "support/text.hpp"

namespace serrate::detail {
namespace {

template <class Job>
std::string summary(const Job& job) {
  std::string line = job.name;
  if constexpr (requires { job.entries; }) line += text(": ", counted(job.count, "job"));
  if constexpr (requires { job.block_rows; }) {
    line += text(" of ", counted(job.rows, "row"), " through ", counted(job.step_count, "step"));
  } else if constexpr (requires { job.segments; }) {
    line += text(" of ", counted(job.segments.items, "item"), " in ",
                 counted(job.segments.lists, "list"));
  } else if constexpr (requires { job.items; }) {
    line += text(" of ", counted(job.items, "item"));
  }
  return line;
}

/// Counts the names, and keeps them in the order in which they first came.
template <class Value>
Value& entry_for(std::vector<std::pair<std::string, Value>>& entries, const std::string& name) {
  const auto found = std::ranges::find(entries, name, &std::pair<std::string, Value>::first);
  return (found != entries.end() ? *found : entries.emplace_back(name, Value())).second;
}

}  // namespace

void Journal::add_graph(std::span<const Node* const> nodes) {
  if (!shows_graph_ || nodes.empty() || nodes.back()->primitive == Primitive::journal) return;
  for (const Node* node : nodes) printer_.name_domain_of(*node);
  text_ += "before the passes:\n";
  for (const Node* node : nodes) text_ += printer_.lines_for(*node, "  ");
  text_ += "after the passes:\n";
}

void Journal::include(const Node& node) {
  for (std::vector<const Node*> open{&node}; !open.empty();) {
    const Node& next = *open.back();
    open.pop_back();
    if (!included_.try_emplace(next.id, printer_.name_of(next)).second) continue;
    if (const Origin& origin = next.origin; origin.sequence != UINT64_MAX)
      operations_.try_emplace({origin.sequence, origin.site.line, origin.name}, origin);
    for (const NodePtr& input : next.inputs) {
      if (!input->buffer && !input->inputs.empty()) open.push_back(input.get());
    }
  }
}

void Journal::add(const Node& node, const abi::Launch& job) {
  add(node, std::visit([](const auto& kind) { return summary(kind); }, job));
}

void Journal::add(const Node& node, const std::string& job) {
  include(node);
  std::vector<std::pair<std::string, std::vector<std::pair<std::string, int>>>> lines;
  for (const auto& [key, origin] : operations_) {
    ++entry_for(entry_for(lines, describe(origin.site)), origin.name);
  }
  text_ += detail::text(++launches_, ". ", job, "\n");
  for (const auto& [line, names] : lines) {
    std::string listed;
    for (const auto& [name, times] : names) {
      listed += detail::text(listed.empty() ? "" : ", ", name,
                             times > 1 ? detail::text(" x", times) : "");
    }
    text_ += detail::text("     ", listed, " at ", line, "\n");
  }
  if (shows_graph_ && attached_.empty()) {
    for (const auto& [id, name] : included_) attached_ += name.empty() ? "" : " " + name;
    attached_ = attached_.empty() ? "" : "     computes" + attached_ + "\n";
  }
  text_ += std::exchange(attached_, {});
  included_.clear();
  operations_.clear();
}

}  // namespace serrate::detail
