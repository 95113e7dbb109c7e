package dev.hadron.internal.format;

import dev.hadron.Shape;
import java.io.IOException;
import java.util.HashSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/** The Python literal in a {@code .npy} header. It is parsed, never evaluated. */
record NpyDictionary(String descr, boolean isFortran, Shape shape) {
  /** {@code input} only reports errors. */
  static NpyDictionary parse(String text, Input input) throws IOException {
    return new Parser(text, input).dictionary();
  }

  private static final class Parser {
    private static final Pattern STRING = Pattern.compile("'[^']*'|\"[^\"]*\"");
    private static final Pattern TRUTH = Pattern.compile("True|False");

    /** Python 2 wrote an L after a long. More digits could overflow, and no shape has them. */
    private static final Pattern SIZE = Pattern.compile("-?\\d{1,18}(?!\\d)L?");

    private final String text;
    private final Input input;
    private int position;

    Parser(String text, Input input) {
      this.text = text;
      this.input = input;
    }

    NpyDictionary dictionary() throws IOException {
      String descr = null;
      Boolean isFortran = null;
      Shape shape = null;
      var keys = new HashSet<String>();
      expect('{');
      while (!accept('}')) {
        String key = string();
        if (!keys.add(key)) {
          throw input.malformed("its header has " + Names.quote(key) + " twice");
        }
        expect(':');
        switch (key) {
          case "descr" -> descr = descr();
          case "fortran_order" -> isFortran = token(TRUTH, "True or False").equals("True");
          case "shape" -> shape = shape();
          default -> throw input.malformed("its header has the unknown key " + Names.quote(key));
        }
        separator('}');
      }
      skipSpaces();
      if (position < text.length()) {
        throw unexpected("nothing more");
      }
      if (descr == null || isFortran == null || shape == null) {
        throw input.malformed("its header lacks one of 'descr', 'fortran_order' and 'shape'");
      }
      return new NpyDictionary(descr, isFortran, shape);
    }

    private String descr() throws IOException {
      if (isAt('[') || isAt('(')) {
        throw input.malformed(
            "its dtype is structured, which cannot be loaded. Save each field as an array.");
      }
      return string();
    }

    private Shape shape() throws IOException {
      LongStream.Builder sizes = LongStream.builder();
      expect('(');
      while (!accept(')')) {
        sizes.add(Long.parseLong(token(SIZE, "a size").replace("L", "")));
        separator(')');
      }
      return input.shape(sizes.build().toArray());
    }

    private String string() throws IOException {
      String quoted = token(STRING, "a string");
      return quoted.substring(1, quoted.length() - 1);
    }

    private String token(Pattern pattern, String what) throws IOException {
      skipSpaces();
      Matcher matcher = pattern.matcher(text).region(position, text.length());
      if (!matcher.lookingAt()) {
        throw unexpected(what);
      }
      position = matcher.end();
      return matcher.group();
    }

    private void separator(char closing) throws IOException {
      if (!isAt(closing)) {
        expect(',');
      }
    }

    private void expect(char symbol) throws IOException {
      if (!accept(symbol)) {
        throw unexpected("'" + symbol + "'");
      }
    }

    private boolean accept(char symbol) {
      boolean isThere = isAt(symbol);
      position += isThere ? 1 : 0;
      return isThere;
    }

    private boolean isAt(char symbol) {
      skipSpaces();
      return position < text.length() && text.charAt(position) == symbol;
    }

    private void skipSpaces() {
      while (position < text.length() && Character.isWhitespace(text.charAt(position))) {
        position++;
      }
    }

    private IOException unexpected(String wanted) {
      return input.malformed(
          "its header should have "
              + wanted
              + " where it has "
              + Names.quote(text.substring(position).strip()));
    }
  }
}
