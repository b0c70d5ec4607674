#pragma once

// The states of a keyed operator. Make each once, as a member, with a name of its own; every call
// then acts on the current key. Any type with a Codec can be stored.
//
// With a TTL, each entry of a list or map expires by itself, and an expired one is never returned.
// `get`, `contains` and `for_each` count as reads of what they find.
//
// A visitor may return false to stop, and may change any state. It is then shown what lies after
// its own entry at that moment.

#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "state/codec.hpp"
#include "state/keyed_store.hpp"

namespace weir {

/// Bytes that are read with no copy, so the view lasts only until the next call on any state.
/// Nothing may follow it in a value.
template <>
struct Codec<std::string_view> {
  static void encode_last(std::string& out, std::string_view value) {
    if (!value.empty()) out += value;
  }
  static std::string_view decode_last(ByteReader& in) { return in.take(in.left()); }
};

namespace detail {

template <class Visit, class... Arguments>
bool goes_on(Visit& visit, Arguments&&... arguments) {
  if constexpr (std::is_void_v<std::invoke_result_t<Visit&, Arguments...>>) {
    visit(std::forward<Arguments>(arguments)...);
    return true;
  } else {
    return visit(std::forward<Arguments>(arguments)...);
  }
}

}  // namespace detail

/// Ordered by key: numbers by value, strings by their bytes, pairs by first and then second.
/// A call costs a logarithm of the map's size, plus what it visits or clears.
template <class K, class V>
class MapState {
 public:
  MapState(KeyedStore& store, const std::string& name, StateTtl ttl = {})
      : store_(store), state_(name, ttl) {}

  std::optional<V> get(const K& key) const {
    const auto value = store_.get(state_, to_bytes(key_, key));
    return value ? std::optional<V>(from_bytes<V>(*value)) : std::nullopt;
  }
  bool contains(const K& key) const { return store_.get(state_, to_bytes(key_, key)).has_value(); }
  bool empty() const { return !store_.last_entry(state_); }

  std::optional<K> first_key() const {
    std::optional<K> first;
    store_.scan(state_, {.is_read = false}, [&](std::string_view key, std::string_view) {
      first = from_bytes<K>(key);
      return false;
    });
    return first;
  }
  std::optional<K> last_key() const {
    const auto last = store_.last_entry(state_);
    return last ? std::optional<K>(from_bytes<K>(*last)) : std::nullopt;
  }

  /// Calls `visit(key, value)` in order.
  template <class Visit>
  void for_each(Visit visit) const {
    scan({}, visit);
  }
  /// The same, for keys in [from, to).
  template <class Visit>
  void for_each(const K& from, const K& to, Visit visit) const {
    std::string first;
    std::string end;
    scan({to_bytes(first, from), to_bytes(end, to)}, visit);
  }
  template <class Visit>
  void for_each_from(const K& from, Visit visit) const {
    std::string first;
    scan({to_bytes(first, from)}, visit);
  }

  void put(const K& key, const V& value) {
    store_.put(state_, to_bytes(key_, key), to_bytes(value_, value));
  }
  void erase(const K& key) { store_.erase(state_, to_bytes(key_, key)); }
  void clear() { store_.clear(state_); }

 private:
  template <class>
  friend class ListState;

  template <class Visit>
  void scan(const KeyedStore::Range& range, Visit& visit) const {
    store_.scan(state_, range, [&](std::string_view key, std::string_view value) {
      return detail::goes_on(visit, from_bytes<K>(key), from_bytes<V>(value));
    });
  }

  KeyedStore& store_;
  NamedState state_;
  mutable std::string key_;
  std::string value_;
};

template <class T>
class ValueState {
 public:
  ValueState(KeyedStore& store, const std::string& name, StateTtl ttl = {})
      : map_(store, name, ttl) {}

  std::optional<T> get() const { return map_.get({}); }
  void set(const T& value) { map_.put({}, value); }
  void clear() { map_.erase({}); }

 private:
  MapState<std::string_view, T> map_;
};

template <class T>
class ListState {
 public:
  ListState(KeyedStore& store, const std::string& name, StateTtl ttl = {})
      : map_(store, name, ttl) {}

  void add(const T& value) {
    const auto [count, may_have_gaps] = map_.last_key().value_or(Place{});
    map_.put({count + 1, may_have_gaps || map_.state_.ttl.length != forever}, value);
  }

  /// Calls `visit(value)` in the order of adding.
  template <class Visit>
  void for_each(Visit visit) const {
    map_.for_each([&](Place, T&& value) { return detail::goes_on(visit, std::move(value)); });
  }

  /// With a TTL, this has to count.
  size_t size() const {
    const auto [count, may_have_gaps] = map_.last_key().value_or(Place{});
    if (!may_have_gaps) return count;
    size_t alive = 0;
    map_.store_.scan(map_.state_, {.is_read = false}, [&](std::string_view, std::string_view) {
      ++alive;
      return true;
    });
    return alive;
  }
  bool empty() const { return map_.empty(); }
  void clear() { map_.clear(); }

 private:
  /// A number from 1, and whether this entry or an earlier one was added with a TTL.
  using Place = std::pair<uint64_t, bool>;

  MapState<Place, T> map_;
};

/// Folds what is added into one value.
template <class T>
class ReducingState {
 public:
  using Reduce = std::function<T(const T& so_far, const T& added)>;

  ReducingState(KeyedStore& store, const std::string& name, Reduce reduce, StateTtl ttl = {})
      : value_(store, name, ttl), reduce_(std::move(reduce)) {}

  void add(const T& value) {
    const auto so_far = value_.get();
    value_.set(so_far ? reduce_(*so_far, value) : value);
  }
  std::optional<T> get() const { return value_.get(); }
  void clear() { value_.clear(); }

 private:
  ValueState<T> value_;
  Reduce reduce_;
};

/// Folds what is added into an accumulator, which starts as `Acc{}`.
template <class In, class Acc, class Out>
class AggregatingState {
 public:
  using Add = std::function<void(Acc& accumulator, const In& added)>;
  using Result = std::function<Out(const Acc& accumulator)>;

  AggregatingState(KeyedStore& store, const std::string& name, Add add, Result result,
                   StateTtl ttl = {})
      : accumulator_(store, name, ttl), add_(std::move(add)), result_(std::move(result)) {}

  void add(const In& value) {
    Acc accumulator = accumulator_.get().value_or(Acc{});
    add_(accumulator, value);
    accumulator_.set(accumulator);
  }
  std::optional<Out> get() const {
    const auto accumulator = accumulator_.get();
    return accumulator ? std::optional<Out>(result_(*accumulator)) : std::nullopt;
  }
  void clear() { accumulator_.clear(); }

 private:
  ValueState<Acc> accumulator_;
  Add add_;
  Result result_;
};

}  // namespace weir
