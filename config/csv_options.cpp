#include "config/csv_options.hpp"

#include <cctype>

#include "config/text.hpp"
#include "messages/json_reader.hpp"
#include "messages/json_writer.hpp"

namespace weir::config {
namespace {

char read_separator(const Option& option) {
  if (option.is("tab") || option.is("\\t")) return '\t';
  const auto written = option.verbatim();
  if (!written) return ',';
  const std::string_view text = unquote(*written);
  if (text == "\t") return '\t';
  if (text.size() == 1 && std::ispunct(static_cast<unsigned char>(text[0])) != 0 && text[0] != '"')
    return text[0];
  option.fail(R"(must be one punctuation mark, such as ";", or the word tab)");
  return ',';
}

}  // namespace

void read_csv_options(StepReader& step, SourceSpec& source) {
  if (source.format != Format::csv) {
    const Option format = step.options["format"];
    const bool is_misspelt = format && source.format == Format::json && !format.is("json");
    for (const auto* key : {"columns", "separator"}) {
      const Option option = step.options[key];
      if (option && !is_misspelt) option.fail(R"(goes only with "format: csv")");
    }
    return;
  }
  source.separator = read_separator(step.options["separator"]);
  for (const Option& item : step.options.required("columns").items()) {
    const auto name = item.text();
    if (!name) continue;
    if (!is_utf8(*name)) item.fail("a name must be UTF-8 text");
    if (std::ranges::count(source.columns, *name) > 0)
      item.fail(excerpt(*name) + " is listed twice");
    source.columns.push_back(*name);
    source.column_slots.push_back(step.job.fields.slot({*name}));
  }
  for (const DeclaredField& field : source.fields) {
    if (source.columns.empty() || std::ranges::count(source.column_slots, field.slot) > 0) continue;
    step.options.fail("fields", excerpt(field.name) + " is not one of the columns" +
                                    suggestion(field.name, source.columns));
  }
}

}  // namespace weir::config
