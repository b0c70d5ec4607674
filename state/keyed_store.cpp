#include "state/keyed_store.hpp"

#include <array>
#include <stdexcept>

#include "messages/text_buffer.hpp"
#include "state/codec.hpp"
#include "state/keyed/due_queue.hpp"

namespace weir {
namespace {

using keyed::DueQueue;
using keyed::Tree;

/// What stands before the value of a state's entry.
struct Lifetime {
  static Lifetime take_from(std::string_view& stored) {
    ByteReader in(stored);
    Lifetime lifetime;
    if (in.get<uint8_t>() != 0) lifetime = {in.get<Millis>(), in.get<uint64_t>()};
    stored = in.take(in.left());
    return lifetime;
  }

  std::string_view with(std::string_view value, TextBuffer& buffer) const {
    buffer.clear();
    if (expiry == forever) {
      buffer += '\0';
    } else {
      BasicByteWriter(buffer).put('\1', expiry, ticket);
    }
    return (buffer += value).view();
  }

  bool is_over(Millis now) const { return expiry <= now && expiry != forever; }

  Millis expiry = forever;
  uint64_t ticket = 0;  ///< Of its reminder, which is due at `expiry` or earlier.
};

/// Each key has one tree for its timers and all its states, so most keys are a single cell.
class TreeStore final : public KeyedStore {
 public:
  TreeStore(StateBackend backend, StateReader reader, size_t memory, Millis withhold_for)
      : cells_(backend, std::move(reader), memory - memory / 16, withhold_for),
        timers_{{{cells_, 0, memory / 32}, {cells_, 1, memory / 32}}},
        expiries_(cells_, 2, 0),
        tree_(cells_, root_of("")) {}

  void set_now(Millis now) override { now_ = now; }

  void prefetch(std::string_view key) override { cells_.prefetch(root_of(key)); }

  void select(std::string_view key) override {
    erase_dropped_timer();
    key_.clear();
    key_ += key;
    tree_.set_root(root_of(key));
  }

  std::string_view key() const override { return key_.view(); }

  void set_timer(TimeDomain domain, Millis time) override {
    const std::string_view path = timer_path(domain, time);
    if (same_text(path, dropped_timer_.view())) erase_dropped_timer();
    if (tree_.get(path)) return;
    stored_.clear();
    encode_all(stored_, timers(domain).push(time, key()));
    if (tree_.replace_beside_missed(dropped_timer_.view(), path, stored_.view()))
      return dropped_timer_.clear();
    tree_.insert_missed(path, stored_.view());
  }

  void cancel_timer(TimeDomain domain, Millis time) override {
    erase_dropped_timer();
    const auto stored = tree_.get(timer_path(domain, time));
    if (!stored) return;
    dropped_timer_ += timer_path_.view();
    timers(domain).cancel({time, from_bytes<uint64_t>(*stored)});
  }

  std::optional<Millis> pop_timer(TimeDomain domain, Millis up_to) override {
    erase_dropped_timer();
    while (const auto popped = timers(domain).pop(up_to)) {
      const auto& [due, key] = *popped;
      prefetch_ahead(timers(domain));
      other_.set_root(root_of(key));
      const auto stored = other_.get(timer_path(domain, due.time));
      if (!stored || from_bytes<uint64_t>(*stored) != due.ticket) continue;
      dropped_timer_ += timer_path_.view();
      key_.clear();
      key_ += key;
      tree_.set_root(other_.root());
      return due.time;
    }
    return std::nullopt;
  }

  void clear_key() override {
    dropped_timer_.clear();
    tree_.clear();
  }

  size_t uncut_bytes() const override {
    return cells_.uncut_bytes() + timers_[0].unstored_bytes() + timers_[1].unstored_bytes() +
           expiries_.unstored_bytes();
  }

  void cut(StateChanges& out) override {
    erase_dropped_timer();
    erase_expired();
    for (DueQueue& queue : timers_) queue.store();
    expiries_.store();
    cells_.cut(now_, out);
  }

  std::optional<std::string_view> get(const NamedState& state, std::string_view entry) override {
    const std::string_view path = entry_path(state, entry);
    auto value = tree_.get(path);
    if (!value) return std::nullopt;
    const Lifetime lifetime = Lifetime::take_from(*value);
    if (lifetime.is_over(now_)) return std::nullopt;
    return renew_on_read(state, path, *value, lifetime);
  }

  void put(const NamedState& state, std::string_view entry, std::string_view value) override {
    const std::string_view path = entry_path(state, entry);
    auto old = state.ttl.length == forever ? std::nullopt : tree_.get(path);
    write(path, value, old ? Lifetime::take_from(*old) : Lifetime{}, expiry_of(state));
  }

  void erase(const NamedState& state, std::string_view entry) override {
    tree_.erase(entry_path(state, entry));
  }

  void clear(const NamedState& state) override { tree_.erase_prefix(state.prefix); }

  /// This and `last_entry` erase what has expired, so as not to pass over it again.
  void scan(const NamedState& state, const Range& range, const Visitor& visit) override {
    // A scan within a scan finds no spare, and allocates.
    Tree::Cursor at = std::move(spare_cursor_);
    at.key = entry_path(state, range.from);
    scan_from(at, state, range, visit);
    spare_cursor_ = std::move(at);
  }

  std::optional<std::string_view> last_entry(const NamedState& state) override {
    ++(last_.key = state.prefix).back();
    while (tree_.previous(last_) && last_.key.starts_with(state.prefix)) {
      if (!Lifetime::take_from(last_.value).is_over(now_)) {
        return std::string_view(last_.key).substr(state.prefix.size());
      }
      tree_.erase_found();
    }
    return std::nullopt;
  }

 private:
  keyed::CellId root_of(std::string_view key) { return fingerprint(key, cells_.manifest().seed); }

  void scan_from(Tree::Cursor& at, const NamedState& state, const Range& range,
                 const Visitor& visit) {
    for (bool found = tree_.seek(at); found; found = tree_.next(at)) {
      if (!at.key.starts_with(state.prefix)) return;
      const auto entry = std::string_view(at.key).substr(state.prefix.size());
      if (range.to && entry >= *range.to) return;
      const Lifetime lifetime = Lifetime::take_from(at.value);
      if (lifetime.is_over(now_)) {
        tree_.erase(at.key);
        continue;
      }
      if (range.is_read) at.value = renew_on_read(state, at.key, at.value, lifetime);
      if (!visit(entry, at.value)) return;
    }
  }

  void prefetch_ahead(DueQueue& queue) {
    auto key = queue.next_ahead();
    if (!key) cells_.prefetch({});  // The blocks of the last ones are still to be fetched.
    for (; key; key = queue.next_ahead()) prefetch(*key);
  }

  void erase_dropped_timer() {
    if (dropped_timer_.size() == 0) return;
    tree_.erase(dropped_timer_.view());
    dropped_timer_.clear();
  }

  DueQueue& timers(TimeDomain domain) { return timers_[static_cast<size_t>(domain)]; }

  std::string_view timer_path(TimeDomain domain, Millis time) {
    timer_path_.clear();
    encode_all(timer_path_, static_cast<uint8_t>(domain), time);
    return timer_path_.view();
  }

  std::string_view entry_path(const NamedState& state, std::string_view entry) {
    if (entry.empty()) return state.prefix;
    path_.clear();
    return ((path_ += state.prefix) += entry).view();
  }

  Millis expiry_of(const NamedState& state) const {
    Millis expiry = forever;
    const bool never =
        state.ttl.length == forever || __builtin_add_overflow(now_, state.ttl.length, &expiry);
    return never ? forever : expiry;
  }

  /// A renewal keeps its reminder, which moves on when it is due.
  void write(std::string_view path, std::string_view value, Lifetime old, Millis expiry) {
    Lifetime lifetime{expiry, old.ticket};
    if (expiry < old.expiry) {
      subject_.clear();
      ByteWriter(subject_).put(tree_.root().low, tree_.root().high);
      lifetime.ticket = expiries_.push(expiry, subject_ += path);
      ++new_expiries_;
    }
    tree_.put(path, lifetime.with(value, stored_));
  }

  std::string_view renew_on_read(const NamedState& state, std::string_view path,
                                 std::string_view value, Lifetime lifetime) {
    if (state.ttl.renew == Renew::on_write || lifetime.expiry == expiry_of(state)) return value;
    renewed_ = value;
    write(path, renewed_, lifetime, expiry_of(state));
    return renewed_;
  }

  /// It does more than the cut added, so that it keeps up with any input.
  void erase_expired() {
    constexpr size_t spare_entries = 4096;
    constexpr size_t spare_bytes = 1 << 20;
    const size_t max_bytes = 3 * uncut_bytes() + spare_bytes;
    size_t entries_left = 2 * std::exchange(new_expiries_, 0) + spare_entries;
    for (; entries_left > 0 && uncut_bytes() < max_bytes; --entries_left) {
      const auto popped = expiries_.pop(now_);
      if (!popped) return;
      subject_ = popped->subject;
      ByteReader in(subject_);
      other_.set_root({in.get<uint64_t>(), in.get<uint64_t>()});
      const std::string_view path = in.take(in.left());
      auto value = other_.get(path);
      if (!value) continue;
      Lifetime lifetime = Lifetime::take_from(*value);
      if (lifetime.ticket != popped->due.ticket) continue;
      if (lifetime.is_over(now_)) {
        other_.erase_found();
        continue;
      }
      renewed_ = *value;
      lifetime.ticket = expiries_.push(lifetime.expiry, subject_);
      other_.put(path, lifetime.with(renewed_, stored_));
    }
  }

  keyed::Cells cells_;
  std::array<DueQueue, 2> timers_;
  DueQueue expiries_;
  size_t new_expiries_ = 0;  ///< Since the last cut.
  Millis now_ = 0;
  TextBuffer key_;
  Tree tree_;           ///< The current key's.
  Tree other_{cells_};  ///< That of a reminder's subject.
  /// The path of the current key's timer that last fired or was cancelled. Its entry is erased
  /// late, since most often a new timer takes its place or the whole key goes.
  TextBuffer dropped_timer_;

  // Buffers, kept to spare allocations.
  TextBuffer path_;
  TextBuffer stored_;
  TextBuffer timer_path_;
  std::string subject_;
  std::string renewed_;
  Tree::Cursor last_;
  Tree::Cursor spare_cursor_;
};

}  // namespace

NamedState::NamedState(const std::string& name, StateTtl ttl) : prefix("s"), ttl(ttl) {
  if (ttl.length <= 0) throw std::invalid_argument("state " + name + ": the TTL must be positive");
  encode_all(prefix, name);
}

std::unique_ptr<KeyedStore> open_keyed_store(StateBackend backend, StateReader reader,
                                             size_t memory, Millis withhold_for) {
  return std::make_unique<TreeStore>(backend, std::move(reader), memory, withhold_for);
}

}  // namespace weir
