#include "tests/support/outputs.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>
#include <stdexcept>

namespace weir::testing {
namespace {

/// Both lists are sorted.
std::string describe_surplus(const std::string& label, const Strings& values,
                             const Strings& others) {
  Strings surplus;
  std::ranges::set_difference(values, others, std::back_inserter(surplus));
  if (surplus.empty()) return "";
  return label + ": " + std::to_string(surplus.size()) + ", such as " + surplus.front() + "\n";
}

}  // namespace

std::string difference(Outputs expected, Outputs actual) {
  for (const auto& [topic, values] : actual) expected.try_emplace(topic);
  std::string account;
  for (auto& [topic, wanted] : expected) {
    Strings& found = actual[topic];
    std::ranges::sort(wanted);
    std::ranges::sort(found);
    account += describe_surplus("lost from " + topic, wanted, found);
    account += describe_surplus("extra in " + topic, found, wanted);
  }
  return account;
}

std::string read_file(const std::filesystem::path& file) {
  std::ostringstream content;
  content << std::ifstream(file, std::ios::binary).rdbuf();
  return content.str();
}

Strings read_lines(const std::filesystem::path& file) {
  std::ifstream in(file, std::ios::binary);
  Strings lines;
  for (std::string line; std::getline(in, line);) {
    if (in.eof()) throw std::runtime_error(file.string() + " ends in half a line: " + line);
    lines.push_back(line);
  }
  return lines;
}

Outputs read_outputs(const std::filesystem::path& directory) {
  Outputs outputs;
  for (const auto& file : std::filesystem::directory_iterator(directory)) {
    outputs[file.path().stem()] = read_lines(file);
  }
  return outputs;
}

}  // namespace weir::testing
