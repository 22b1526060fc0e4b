// A place in HLO text, with the small steps that all parsing is made of.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef HLOLITE_LIB_TEXT_SYNTAX_CURSOR_H
#define HLOLITE_LIB_TEXT_SYNTAX_CURSOR_H

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/OpDefinition.h"

namespace mlir::hlolite {

/// Whether `text` has the form of a name, keyword or not.
bool isIdentifier(StringRef text);

/// HLO's tokens depend on where they stand (`1x2`, `b01f_01io`, raw JSON), so
/// there is no token stream: each parser asks for what it expects. All methods
/// first skip blanks and comments, and stop right after what they take.
class Cursor {
public:
  /// Without a `fileName`, errors are not reported.
  Cursor(StringRef text, MLIRContext *context, StringAttr fileName = {},
         unsigned firstLine = 1);

  MLIRContext *getContext() const { return context; }

  /// Where the next token starts.
  const char *here() {
    if (next != end && *next == ' ')
      ++next;
    if (next != end && (*next <= ' ' || *next == '/'))
      skipBlanks();
    return next;
  }
  void rewind(const char *place) { next = place; }
  StringRef getRest() {
    const char *start = here();
    return {start, static_cast<size_t>(end - start)};
  }
  /// The text from `start` up to getPlace().
  StringRef getTextFrom(const char *start) const {
    return {start, static_cast<size_t>(next - start)};
  }
  /// Where the last token ended, unless the next was looked at since.
  const char *getPlace() const { return next; }

  bool atEnd() { return here() == end; }
  /// The next character, or 0 at the end.
  char peek() { return atEnd() ? '\0' : *next; }
  /// Like peek(), but does not move.
  bool isNext(char c) const { return Cursor(*this).peek() == c; }
  bool isStringNext() { return peek() == '"' || peek() == '\''; }
  /// Takes `c` if it is next, and else does not move.
  bool take(char c) {
    const char *before = next;
    bool isThere = peek() == c;
    next = isThere ? next + 1 : before;
    return isThere;
  }
  /// All that follows, from any blanks and comments on.
  StringRef getAdjacentText() const {
    return {next, static_cast<size_t>(end - next)};
  }
  bool isAdjacent(StringRef text) const {
    return getAdjacentText().starts_with(text);
  }
  bool takeAdjacent(char c) { return isAdjacent({&c, 1}) && take(c); }
  bool take(StringRef punctuation);
  bool takeKeyword(StringRef keyword) {
    const char *before = next;
    if (peek() == keyword.front() && takeWord() == keyword)
      return true;
    next = before;
    return false;
  }
  /// Empty if no identifier is next.
  StringRef takeWord();

  ParseResult expect(char c) {
    return take(c) ? success() : expected(Twine("`") + Twine(c) + "`");
  }
  ParseResult expect(StringRef punctuation);
  /// An identifier, less any `%`.
  ParseResult parseName(StringRef &name, StringRef what = "a name");
  ParseResult parseInt(int64_t &value);
  /// A string in double or single quotes, with its escapes resolved.
  ParseResult parseString(std::string &value);
  /// Passes over any value: a string, or a run of text in which brackets pair
  /// up. In JSON `//` and `/*` start no comment.
  ParseResult skipValue(bool isJson);

  /// `open`, elements between commas, and `close`.
  ParseResult parseList(char open, char close,
                        function_ref<ParseResult()> parseElement);
  ParseResult parseInts(char open, char close, SmallVectorImpl<int64_t> &ints);

  /// Takes time for the distance from the last place asked for.
  Location locate(const char *place);
  InFlightDiagnostic error(const char *place);
  /// Says what should be next, or, if it can tell, why something else is.
  ParseResult expected(const Twine &what);

private:
  void skipBlanks();
  ParseResult skipString();

  const char *begin, *next, *end;
  MLIRContext *context;
  StringAttr fileName;
  const char *located, *lineStart;
  unsigned line;
};

} // namespace mlir::hlolite

#endif // HLOLITE_LIB_TEXT_SYNTAX_CURSOR_H
