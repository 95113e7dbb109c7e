package dev.hadron.examples.serving;

import java.util.List;

/** Reads sizes as people type them: {@code 1x3x224x224}, {@code 1,3,224,224} or {@code (1, 3)}. */
final class Sizes {
  private Sizes() {}

  static List<Integer> parse(String option, String text, String example) {
    List<String> parts = List.of(text.replaceAll("^[(\\[]|,?[)\\]]$", "").split("[xX×,]", -1));
    if (!parts.stream().allMatch(part -> part.strip().matches("[1-9]\\d{0,8}"))) {
      throw refusal(option, text, example);
    }
    return parts.stream().map(part -> Integer.valueOf(part.strip())).toList();
  }

  static IllegalArgumentException refusal(String option, String text, String example) {
    return new IllegalArgumentException(
        option + " takes sizes such as " + example + ", but it is '" + text + "'");
  }
}
