#include "state/state_reader.hpp"

#include "state/database.hpp"
#include "state/state_keys.hpp"

namespace weir {

StateReader::StateReader(StateSpace space, std::shared_ptr<Database> head, std::string head_prefix,
                         std::shared_ptr<Database> pages)
    : space_(std::move(space)),
      head_(std::move(head)),
      head_prefix_(std::move(head_prefix)),
      pages_(std::move(pages)) {}

std::optional<std::string> StateReader::get(std::string_view key) const {
  return is_paged(key) ? pages_->get(key) : head_->get(head_prefix_ + std::string(key));
}

void StateReader::scan(std::string_view prefix, const Database::Visitor& visit) const {
  Database& database = is_paged(prefix) ? *pages_ : *head_;
  const std::string hidden = is_paged(prefix) ? "" : head_prefix_;
  database.scan(hidden + std::string(prefix), [&](std::string_view key, std::string_view value) {
    visit(key.substr(hidden.size()), value);
  });
}

void StateReader::scan_keys(std::string_view prefix,
                            const std::function<void(std::string_view)>& visit) const {
  scan(prefix, [&](std::string_view key, std::string_view) { visit(key); });
}

void StateReader::report_damage(const std::string& cause) const {
  throw StateDamaged(pages_->path(), "step " + space_.step + ": " + cause);
}

}  // namespace weir
