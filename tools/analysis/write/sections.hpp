// The page's sections and tables, as HTML. Titles and texts are printable, and are escaped here.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/write/tables.hpp"

namespace frameledger::analysis {

std::string each_as(std::string_view tag, std::span<const std::string> texts,
                    std::string_view attributes = "");
std::string table_html(const Table& table);

// Each of these leaves out what would be empty.
std::string section(std::string_view title, std::string_view html,
                    std::string_view attributes = "");
std::string folded(std::string_view title, std::string_view html);
std::string table_sections(const std::vector<Table>& tables);
std::string folded_tables(const std::vector<Table>& tables);

}  // namespace frameledger::analysis
