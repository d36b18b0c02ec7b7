#include <c10/trace/Recorder.h>
#include <glass/impl/Paths.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

namespace glass::impl {
namespace {

namespace fs = std::filesystem;
using c10::impl::trace::intern;

// Interned, without a last slash, and empty if there is none.
constinit std::atomic<const char*> working_project = "";
constinit std::atomic<const char*> program_project = "";
constinit std::atomic<const char*> home = "";
constinit std::atomic<const char*> real_home = "";

bool is_in_folder(std::string_view path, std::string_view folder) {
  return !folder.empty() && path.starts_with(folder) &&
         (path.size() == folder.size() || path[folder.size()] == '/');
}

const char* interned(const fs::path& folder) {
  std::string text = folder.lexically_normal();
  while (text.ends_with('/')) text.pop_back();
  return intern(text.starts_with('/') ? text : "");
}

// A folder above the homes is no project, since paths from it would start with a user's name.
const char* project_of(const fs::path& start) {
  std::error_code ignored;
  const char* given = std::getenv("HOME");
  home = interned(given != nullptr ? given : "");
  real_home = interned(fs::weakly_canonical(home.load(), ignored));
  const auto is_above_homes = [](const std::string& folder) {
    return folder == "/" || folder == "/home" || folder == "/Users" ||
           (folder != real_home.load() && is_in_folder(real_home.load(), folder));
  };
  for (fs::path folder = start; folder.has_relative_path(); folder = folder.parent_path()) {
    if (is_above_homes(folder) || folder == real_home.load()) break;
    if (fs::exists(folder / ".git", ignored) || fs::exists(folder / "pyproject.toml", ignored))
      return interned(folder);
  }
  return is_above_homes(start) ? "" : interned(start);
}

bool can_be_in_name(char c) {
  return std::string_view(" \t\n\"'`()[]{}<>,;:=").find(c) == std::string_view::npos;
}

// Whether `text` starts with a path to `folder`, or to something in it.
bool starts_in(std::string_view text, std::string_view folder) {
  return !folder.empty() && text.starts_with(folder) &&
         (text.size() == folder.size() || text[folder.size()] == '/' ||
          !can_be_in_name(text[folder.size()]));
}

size_t length_of_path(std::string_view text) {
  return std::ranges::find_if_not(text, can_be_in_name) - text.begin();
}

// For a text that starts with an absolute path: how much of it goes, and what comes in its place.
std::pair<size_t, std::string_view> shortening_of(std::string_view text) {
  std::pair<size_t, std::string_view> found{0, ""};
  for (const std::string_view homes : {"/home/", "/Users/"}) {
    if (!text.starts_with(homes)) continue;
    found = {std::min(text.find('/', homes.size()), length_of_path(text)), "~"};
  }
  for (const std::string_view folder : {home.load(), real_home.load()}) {
    if (starts_in(text, folder)) found = {folder.size(), "~"};
  }
  for (const std::string_view folder : {program_project.load(), working_project.load()}) {
    if (!starts_in(text, folder) || folder.size() < found.first) continue;
    const bool has_more = text.substr(folder.size()).starts_with('/');
    found = {folder.size() + has_more, has_more ? "" : "."};
  }
  const std::string_view path =
      text.substr(0, found.first + length_of_path(text.substr(found.first)));
  for (const std::string_view packages : {"/site-packages/", "/dist-packages/"}) {
    const size_t at = path.rfind(packages);
    if (at != std::string_view::npos && at + 1 >= found.first) found = {at + 1, ""};
  }
  return found;
}

}  // namespace

void note_working_folder() {
  std::error_code ignored;
  working_project = project_of(fs::current_path(ignored));
}

void note_program_folder(const std::string& folder) { program_project = project_of(folder); }

std::string shareable(std::string_view text) {
  std::string result;
  for (size_t slash = text.find('/'); slash != std::string_view::npos; slash = text.find('/')) {
    result += text.substr(0, slash);
    text.remove_prefix(slash);
    const bool starts_path =
        result.empty() || !can_be_in_name(result.back()) || result.ends_with("//");
    const auto [length, replacement] =
        starts_path ? shortening_of(text) : std::pair<size_t, std::string_view>();
    result += length > 0 ? replacement : "/";
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return result += text;
}

}  // namespace glass::impl
