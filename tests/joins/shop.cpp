#include "tests/joins/shop.hpp"

#include <algorithm>
#include <random>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace weir::testing {

const char* const shop_steps = R"yaml(
  in: {type: source, topic: JOB-in, out-of-order: 3s, idle-after: 500ms}
  rows: {type: source, topic: JOB-rows}
  sales: {type: explode, input: in, each: sales, meta: {till: till}}
  changed: {type: dedup, input: rows, key: kafka.key, compare: shelf, ttl: never}
  join: {type: join, kind: table, left: sales, right: rows, left-key: item, right-key: kafka.key}
  tumbling:
    type: aggregate
    input: sales
    key: item
    time: t
    size: 100ms
    fields: &totals
      from: window.start
      to: window.end
      n: count()
      cents: int(sum(price) * 100 + 0.5)
      tills: sum(meta.till)
      first: min(t)
      last: max(t)
      key: item
  sliding: {type: aggregate, input: sales, key: item, time: t, size: 70ms, slide: 30ms, fields: *totals}
  session: {type: aggregate, input: sales, key: item, time: t, gap: 20ms, fields: *totals}
  shelves: {type: aggregate, input: join, key: right.shelf, time: left.t, size: 500ms, fields: {shelf: right.shelf, from: window.start, n: count()}}
  to-empty: {type: sink, input: sales.empty, topic: JOB-empty}
  to-changes: {type: sink, input: changed, topic: JOB-changes}
  to-joined: {type: sink, input: [join, join.unpaired], topic: JOB-joined}
  to-tumbling: {type: sink, input: tumbling, topic: JOB-tumbling}
  to-sliding: {type: sink, input: sliding, topic: JOB-sliding}
  to-session: {type: sink, input: session, topic: JOB-session}
  to-shelves: {type: sink, input: shelves, topic: JOB-shelves})yaml";

namespace {

constexpr int items = 12;
constexpr int round_length = 1000;

struct Sale {
  int time;
  int cents;
  int till;
};

using Sales = std::vector<Sale>;

/// Of the sales in [from, before), if there are any.
void add_totals(Strings& out, const std::string& item, const Sales& sales, int from, int before,
                int to) {
  int count = 0;
  int cents = 0;
  int tills = 0;
  int first = before;
  int last = from;
  for (const Sale& sale : sales) {
    if (sale.time < from || sale.time >= before) continue;
    ++count;
    cents += sale.cents;
    tills += sale.till;
    first = std::min(first, sale.time);
    last = std::max(last, sale.time);
  }
  if (count == 0) return;
  out.push_back(fmt::format(
      R"({{"from":{},"to":{},"n":{},"cents":{},"tills":{},"first":{},"last":{},"key":"{}"}})", from,
      to, count, cents, tills, first, last, item));
}

void add_windows(Outputs& out, const std::string& item, Sales sales) {
  std::ranges::sort(sales, {}, &Sale::time);
  for (int from = -300; from <= sales.back().time; ++from) {
    if (from % 100 == 0) add_totals(out["tumbling"], item, sales, from, from + 100, from + 100);
    if (from % 30 == 0) add_totals(out["sliding"], item, sales, from, from + 70, from + 70);
  }
  for (size_t first = 0, last = 0; last < sales.size(); ++last) {
    const int end = sales[last].time + 20;
    if (last + 1 < sales.size() && sales[last + 1].time <= end) continue;
    add_totals(out["session"], item, sales, sales[first].time, end + 1, end);
    first = last + 1;
  }
}

}  // namespace

Shop::Shop(uint64_t seed, int round_count, int envelopes_per_round) {
  std::mt19937_64 random(seed);
  const auto below = [&](int bound) { return static_cast<int>(random() % bound); };
  std::map<std::string, std::pair<int, std::string>> table;  // The shelf, and the whole row.
  std::map<std::string, Sales> sales_by_item;
  std::map<std::pair<int, int>, int> by_shelf_and_window;

  for (int number = 0; number < round_count; ++number) {
    Round& round = rounds.emplace_back();
    for (int version = 0; version < 4 * items; ++version) {
      const int item = below(items);
      Row& row = round.rows.emplace_back(Row{fmt::format("i{}", item), {}, item % row_partitions});
      const int shelf = below(4);
      if (shelf != 0) row.value = fmt::format(R"({{"shelf":{},"version":{}}})", shelf, version);
      if (!row.value || !table.contains(row.key) || table[row.key].first != shelf)
        changes[row.key].push_back(row.value.value_or("null"));
      table.erase(row.key);
      if (row.value) table[row.key] = {shelf, *row.value};
    }

    for (int envelope = 0; envelope < envelopes_per_round; ++envelope) {
      const int till = below(9);
      Strings elements(below(5));
      for (std::string& json : elements) {
        const std::string item = fmt::format("i{}", below(1 + below(items)));
        // Times lie on a coarse grid, so that ties and exact bounds are common.
        const Sale sale{number * round_length + below(round_length / 10) * 10 + below(5) / 4,
                        below(5000), till};
        json = fmt::format(R"({{"item":"{}","t":{},"price":{}.{:02}}})", item, sale.time,
                           sale.cents / 100, sale.cents % 100);
        sales_by_item[item].push_back(sale);
        const auto row = table.find(item);
        expected["joined"].push_back(row == table.end() ? json
                                                        : fmt::format(R"({{"left":{},"right":{}}})",
                                                                      json, row->second.second));
        if (row != table.end()) ++by_shelf_and_window[{row->second.first, sale.time / 500 * 500}];
      }
      round.envelopes.push_back(
          fmt::format(R"({{"till":{},"sales":[{}]}})", till, fmt::join(elements, ", ")));
      if (elements.empty()) expected["empty"].push_back(round.envelopes.back());
    }
    round.sales_so_far = expected["joined"].size();
  }

  for (const auto& [item, sales] : sales_by_item) add_windows(expected, item, sales);
  for (const auto& [window, count] : by_shelf_and_window) {
    expected["shelves"].push_back(
        fmt::format(R"({{"shelf":{},"from":{},"n":{}}})", window.first, window.second, count));
  }
}

}  // namespace weir::testing
