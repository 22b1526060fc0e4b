// Scans HLO text, and explains what is wrong with it.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Text/Syntax/Cursor.h"

#include "HloLite/Dialect/Annotations.h"
#include "Text/Syntax/Source.h"
#include "llvm/ADT/StringExtras.h"

#include <array>
#include <charconv>

using namespace mlir;
using namespace mlir::hlolite;

using CharSet = std::array<bool, 256>;

static constexpr CharSet makeSet(std::string_view members,
                                 bool withNonAscii = false) {
  CharSet set = {};
  for (char c : members)
    set[static_cast<unsigned char>(c)] = true;
  for (size_t byte = 0x80; withNonAscii && byte < set.size(); ++byte)
    set[byte] = true;
  return set;
}

static bool isIn(const CharSet &set, char c) {
  return set[static_cast<unsigned char>(c)];
}

static size_t measureIdentifier(StringRef text) {
  static constexpr CharSet kNameChars =
      makeSet("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
              "0123456789_.-");
  if (text.empty() || (!llvm::isAlpha(text[0]) && text[0] != '_'))
    return 0;
  // This search is unrolled, and names are long.
  return std::find_if_not(text.begin(), text.end(),
                          [](char c) { return isIn(kNameChars, c); }) -
         text.begin();
}

bool hlolite::isIdentifier(StringRef text) {
  return !text.empty() && measureIdentifier(text) == text.size();
}

Cursor::Cursor(StringRef text, MLIRContext *context, StringAttr fileName,
               unsigned firstLine)
    : begin(text.begin()), next(begin), end(text.end()), context(context),
      fileName(fileName), located(begin), lineStart(begin), line(firstLine) {}

void Cursor::skipBlanks() {
  static constexpr CharSet kBlanks = makeSet(" \t\n\v\f\r");
  while (true) {
    const char *place = next;
    while (place != end && isIn(kBlanks, *place))
      ++place;
    next = place;
    if (next == end || *next != '/')
      return;
    StringRef rest(next, end - next);
    if (rest.starts_with("//")) {
      next += std::min(rest.find('\n'), rest.size());
      continue;
    }
    size_t close = rest.starts_with("/*") ? rest.find("*/", 2) : rest.npos;
    if (close == rest.npos)
      return;
    next += close + 2;
  }
}

bool Cursor::take(StringRef punctuation) {
  const char *before = next;
  bool isThere = getRest().starts_with(punctuation);
  next = isThere ? next + punctuation.size() : before;
  return isThere;
}

StringRef Cursor::takeWord() {
  StringRef rest = getRest();
  StringRef word = rest.take_front(measureIdentifier(rest));
  next = word.end();
  return word;
}

ParseResult Cursor::expect(StringRef punctuation) {
  return take(punctuation) ? success() : expected("`" + punctuation + "`");
}

ParseResult Cursor::parseName(StringRef &name, StringRef what) {
  take('%');
  name = takeWord();
  return name.empty() ? expected(what) : success();
}

ParseResult Cursor::parseInt(int64_t &value) {
  auto [stop, problem] = std::from_chars(here(), end, value);
  if (problem == std::errc::result_out_of_range)
    return error(next) << "this number does not fit in 64 bits";
  if (problem != std::errc())
    return expected("an integer");
  next = stop;
  return success();
}

ParseResult Cursor::skipString() {
  const char *open = next++;
  while (const auto *close =
             static_cast<const char *>(std::memchr(next, *open, end - next))) {
    const char *escapes = close;
    while (escapes[-1] == '\\')
      --escapes;
    next = close + 1;
    if ((close - escapes) % 2 == 0)
      return success();
  }
  return error(open) << "this string never ends: the file may be cut short";
}

ParseResult Cursor::parseString(std::string &value) {
  const char *open = here();
  if (!isStringNext())
    return expected("a string");
  if (skipString())
    return failure();
  std::optional<std::string> text =
      unescape(getTextFrom(open).drop_front().drop_back());
  if (!text)
    return error(open) << "this string has an invalid escape";
  value = std::move(*text);
  return success();
}

ParseResult Cursor::skipValue(bool isJson) {
  static constexpr CharSet kInside = makeSet("\"'{}[]()/", true);
  static constexpr CharSet kOutside = makeSet("\"{}[]()/, \t\n\r", true);
  const char *start = here();
  if (isStringNext())
    return skipString();
  // Only the outermost kind of bracket is paired, as JSON is by XLA.
  const char *open = nullptr;
  size_t depth = 0;
  for (; next != end; ++next) {
    if (!isIn(depth ? kInside : kOutside, *next))
      continue;
    char c = *next;
    const char *before = next;
    if (c == '"' || (c == '\'' && next[-1] == '=')) {
      if (skipString())
        return failure();
    } else if (!llvm::isASCII(c)) {
      if (!isJson || !explainCharacter(getRest()).empty())
        return expected("a value");
    } else if (c == '/') {
      if (!isJson && here() != before && depth == 0) {
        next = before;
        break;
      }
      if (!isJson && next == before && isAdjacent("/*"))
        return expected("a value");
    } else if (depth != 0) {
      depth += c == *open;
      depth -= c == (*open == '{' ? '}' : *open == '[' ? ']' : ')');
      if (depth == 0 && *start == '{')
        return ++next, success();
    } else if (StringRef("{[(").contains(c)) {
      open = next;
      depth = 1;
    } else {
      break;
    }
    next -= next != before;
  }
  if (depth != 0)
    return error(open) << "this `" << *open
                       << "` is never closed: the file may be cut short";
  return next == start ? expected("a value") : success();
}

ParseResult Cursor::parseList(char open, char close,
                              function_ref<ParseResult()> parseElement) {
  if (expect(open))
    return failure();
  if (take(close))
    return success();
  do {
    if (parseElement())
      return failure();
  } while (take(','));
  return take(close) ? success()
                     : expected(Twine("`,` or `") + Twine(close) + "`");
}

ParseResult Cursor::parseInts(char open, char close,
                              SmallVectorImpl<int64_t> &ints) {
  return parseList(open, close, [&] { return parseInt(ints.emplace_back()); });
}

Location Cursor::locate(const char *place) {
  if (place < lineStart) {
    line -= std::count(place, lineStart, '\n');
    lineStart = begin + (StringRef(begin, place - begin).rfind('\n') + 1);
    located = place;
  }
  while (located < place) {
    const void *newline = std::memchr(located, '\n', place - located);
    located = newline ? static_cast<const char *>(newline) + 1 : place;
    if (newline) {
      lineStart = located;
      ++line;
    }
  }
  return FileLineColLoc::get(fileName, line, place - lineStart + 1);
}

InFlightDiagnostic Cursor::error(const char *place) {
  if (fileName)
    return emitError(locate(place));
  InFlightDiagnostic silent = emitError(UnknownLoc::get(context));
  silent.abandon();
  return silent;
}

ParseResult Cursor::expected(const Twine &what) {
  StringRef rest = getRest();
  // A last word may be half of what was expected.
  if (rest.rtrim().size() == measureIdentifier(rest))
    return error(StringRef(begin, end - begin).rtrim().end())
           << "the file is cut short: expected " << what;
  if (StringRef cause = explainCharacter(rest); !cause.empty())
    return error(next) << cause;
  constexpr size_t kLongestQuoted = 40;
  StringRef found = rest.take_front(
      std::clamp<size_t>(measureIdentifier(rest), 1, kLongestQuoted));
  InFlightDiagnostic problem = error(next) << "expected " << what;
  if (llvm::isPrint(rest[0]))
    return problem << ", but found `" << found << "`";
  return problem << ", but found the byte 0x" << llvm::toHex(found);
}
