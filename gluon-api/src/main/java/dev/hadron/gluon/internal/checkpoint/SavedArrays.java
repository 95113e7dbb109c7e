package dev.hadron.gluon.internal.checkpoint;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One part of a checkpoint's arrays. What is missing or misshapen is noted, and what nobody takes
 * is left over.
 */
public final class SavedArrays {
  private static final String SEPARATOR = "/";

  private final Map<String, NDArray> remaining;
  private final String prefix;
  private final List<String> problems;

  public SavedArrays(Map<String, NDArray> file) {
    this(new LinkedHashMap<>(file), "", new ArrayList<>());
  }

  private SavedArrays(Map<String, NDArray> remaining, String prefix, List<String> problems) {
    this.remaining = remaining;
    this.prefix = prefix;
    this.problems = problems;
  }

  /** Returns arrays under the names that {@link #part} finds them by. */
  public static Map<String, NDArray> within(String part, Map<String, NDArray> arrays) {
    var named = new LinkedHashMap<String, NDArray>();
    arrays.forEach((name, array) -> named.put(part + SEPARATOR + name, array));
    return named;
  }

  public SavedArrays part(String name) {
    return new SavedArrays(remaining, prefix + name + SEPARATOR, problems);
  }

  public boolean isEmpty() {
    return remaining.keySet().stream().noneMatch(name -> name.startsWith(prefix));
  }

  public boolean has(String name) {
    return remaining.containsKey(prefix + name);
  }

  /** The upper bound leaves room to count on. */
  public void checkCounts(long... counts) {
    check(
        Arrays.stream(counts).allMatch(count -> count >= 0 && count < Long.MAX_VALUE / 2),
        "has impossible counts: " + Arrays.toString(counts));
  }

  public Optional<NDArray> take(String name) {
    NDArray array = remaining.remove(prefix + name);
    if (array == null) {
      problems.add("'" + prefix + name + "' is missing");
    }
    return Optional.ofNullable(array);
  }

  public Optional<NDArray> take(String name, Shape shape) {
    return take(name)
        .filter(
            array ->
                part(name)
                    .check(
                        array.shape().equals(shape),
                        "has shape " + array.shape() + ", not " + shape));
  }

  public Optional<NDArray> takeIfThere(String name, Shape shape) {
    return has(name) ? take(name, shape) : Optional.empty();
  }

  /** Notes a problem of this part unless a rule holds, and returns whether it does. */
  public boolean check(boolean holds, String problem) {
    if (!holds) {
      problems.add("'" + prefix.substring(0, prefix.length() - 1) + "' " + problem);
    }
    return holds;
  }

  public List<String> problems() {
    return Stream.concat(
            problems.stream(),
            remaining.keySet().stream().map(name -> "nothing takes '" + name + "'"))
        .toList();
  }
}
