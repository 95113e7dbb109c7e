package dev.hadron.gluon.data.text;

import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a token is. */
enum Unit {
  CHARACTERS,
  WORDS;

  private static final Pattern WORD =
      Pattern.compile("[^\\s\\uFEFF]+", Pattern.UNICODE_CHARACTER_CLASS);

  Stream<String> split(String text) {
    return this == WORDS
        ? WORD.matcher(text).results().map(word -> word.group())
        : text.codePoints().mapToObj(Character::toString);
  }

  String separator() {
    return this == WORDS ? " " : "";
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
