#include "actors/on_files/file_layout.hpp"

#include "messages/failure.hpp"

namespace weir {
namespace {

constexpr size_t npos = std::string_view::npos;

/// Each of its lines would be a dead letter that does not name the cause.
void refuse_packed_file(const TextStream& stream) {
  constexpr std::pair<std::string_view, std::string_view> signatures[] = {
      {"\x1F\x8B", "gzip, which is unpacked only from a file; pipe it through zcat"},
      {"\x28\xB5\x2F\xFD", "zstd; unpack it"},
      {"\xFD\x37zXZ", "xz; unpack it"},
      {"PK\x03\x04", "a ZIP archive or a workbook; unpack it, or save it as CSV"},
      {"PAR1\x15", "Parquet; export it as JSON or CSV"},
      {"Obj\x01", "an Avro container; export it as JSON"}};
  for (const auto& [signature, advice] : signatures) {
    if (stream.head().starts_with(signature))
      throw Failure(Remedy::refuse, "{} is {}", stream.path(), advice);
  }
}

/// The first line's ending decides. Nothing if more must be seen.
std::optional<bool> lines_end_in_cr(std::string_view head, bool is_all) {
  constexpr size_t longest_first_line = 1 << 20;
  const std::string_view text = head.substr(0, longest_first_line);
  const size_t end = text.find_first_of("\r\n");
  if (const size_t next = text.find_first_not_of('\r', end); next != npos)
    return text[next] != '\n';
  return is_all || text.size() == longest_first_line ? std::optional(false) : std::nullopt;
}

std::optional<FileLayout> layout_of_head(TextStream& stream, const SourceSpec& source) {
  const bool is_csv = source.format == Format::csv;
  if (!is_csv && source.format != Format::json) {
    // The stream needs two bytes to know its encoding.
    const bool is_known = stream.head().size() > 1 || stream.head_is_all();
    return is_known ? std::optional(FileLayout{}) : std::nullopt;
  }
  refuse_packed_file(stream);
  const auto has_cr_endings = lines_end_in_cr(stream.head(), stream.head_is_all());
  if (!has_cr_endings) return std::nullopt;
  if (*has_cr_endings) stream.end_lines_at_cr();

  if (is_csv) {
    CsvRows rows(source);
    const auto title_size = rows.title_size(stream.head(), stream.head_is_all());
    if (!title_size) return std::nullopt;
    return FileLayout{.csv = std::move(rows), .title_size = *title_size};
  }
  const auto is_document = JsonRecords::suits(stream.head(), stream.head_is_all());
  if (!is_document) return std::nullopt;
  return *is_document ? FileLayout{.json = JsonRecords()} : FileLayout{};
}

}  // namespace

std::optional<FileLayout> find_layout(TextStream& stream, const SourceSpec& source, int wait_ms) {
  while (stream.look_further(wait_ms)) {
    if (auto layout = layout_of_head(stream, source)) return layout;
  }
  return std::nullopt;
}

}  // namespace weir
