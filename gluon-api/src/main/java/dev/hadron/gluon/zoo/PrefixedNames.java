package dev.hadron.gluon.zoo;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Pairs names such as {@code resnetv10_stage1_conv0_weight} with structural ones: the nth weight
 * with the nth weight, and so on.
 */
final class PrefixedNames {
  private static final Pattern ROLE =
      Pattern.compile("[._](weight|bias|gamma|beta|running_mean|running_var)$");
  private static final Pattern NUMBER = Pattern.compile("\\d{1,9}");

  private PrefixedNames() {}

  /** Returns each prefixed name's structural one. A file of structural names gives none. */
  static Map<String, String> pair(Path file, List<String> keys, Collection<String> structural) {
    if (keys.stream().anyMatch(key -> key.startsWith("features.") || key.contains(":features."))) {
      return Map.of();
    }
    List<String> names = keys.stream().map(key -> key.replaceFirst("^(arg|aux):", "")).toList();
    requireCreationOrder(file, names);
    Map<String, Deque<String>> unpaired =
        structural.stream()
            .collect(
                Collectors.groupingBy(
                    PrefixedNames::role, Collectors.toCollection(ArrayDeque::new)));
    var pairs = new HashMap<String, String>();
    for (String name : names) {
      Deque<String> candidates = unpaired.get(role(name));
      if (candidates != null && !candidates.isEmpty()) {
        pairs.put(name, candidates.removeFirst());
      }
    }
    return pairs;
  }

  /**
   * A Python before 3.6 may have shuffled them, and layers of one shape would then swap unnoticed.
   */
  private static void requireCreationOrder(Path file, List<String> names) {
    var latest = new HashMap<String, String>();
    for (String name : names) {
      String earlier = latest.put(NUMBER.matcher(name).replaceAll(""), name);
      if (earlier != null && Arrays.compare(numbers(earlier), numbers(name)) > 0) {
        throw new IllegalArgumentException(
            file
                + " has '"
                + earlier
                + "' before '"
                + name
                + "', so its arrays cannot be matched by their order. Load it with"
                + " Matching.rename.");
      }
    }
  }

  private static int[] numbers(String name) {
    return NUMBER
        .matcher(name)
        .results()
        .mapToInt(number -> Integer.parseInt(number.group()))
        .toArray();
  }

  private static String role(String name) {
    Matcher role = ROLE.matcher(name);
    return role.find() ? role.group(1) : "";
  }
}
