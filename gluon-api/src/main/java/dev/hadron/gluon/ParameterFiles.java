package dev.hadron.gluon;

import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Scope;
import dev.hadron.internal.symbol.Mismatches;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Matches a file's arrays to a block's parameters, and loads all of those or none. */
final class ParameterFiles {
  private ParameterFiles() {}

  /**
   * Returns the parameters that were loaded. One that has several names may be in the file under
   * any of them.
   */
  static Set<Parameter> load(Path file, Map<String, Parameter> parameters, Matching matching) {
    try (var _ = Scope.open()) {
      var problems = new ArrayList<String>();
      var named = new HashSet<Parameter>();
      var names = new HashSet<String>();
      var matched = new LinkedHashMap<Parameter, NDArray>();
      NDArrays.load(file)
          .forEach(
              (key, array) -> {
                // An export has the same names, after one of these.
                String name =
                    matching.renaming.apply(
                        parameters.containsKey(key) ? key : key.replaceFirst("^(arg|aux):", ""));
                Parameter parameter = parameters.get(name);
                if (parameter == null) {
                  if (!matching.ignoresExtra) {
                    problems.add("the block has no parameter '" + name + "'");
                  }
                  return;
                }
                named.add(parameter);
                if (!names.add(name)) {
                  problems.add("two arrays are named '" + name + "'");
                } else if (parameter.canTake(array)) {
                  NDArray other = matched.putIfAbsent(parameter, array);
                  if (other != null
                      && !(other.shape().equals(array.shape())
                          && other.ne(array).any().item() == 0)) {
                    problems.add(
                        parameter
                            + " is tied, but the file has other values for it as '"
                            + name
                            + "'");
                  }
                } else if (parameter.fits(array.shape())) {
                  problems.add(
                      parameter
                          + " is "
                          + parameter.dtype()
                          + ", which cannot hold the file's "
                          + array.dtype());
                } else if (!matching.skipsMisshapen) {
                  problems.add(parameter + " has shape " + array.shape() + " in the file");
                }
              });
      parameters.values().stream()
          .distinct()
          .filter(parameter -> !named.contains(parameter) && !matching.allowsMissing)
          .forEach(parameter -> problems.add(parameter + " is not in the file"));
      if (problems.isEmpty() && matched.isEmpty() && !parameters.isEmpty()) {
        problems.add("none of its arrays fits one of " + parameters.keySet());
      }
      Mismatches.refuse(file + " does not match the block", problems);
      matched.forEach(Parameter::setData);
      return matched.keySet();
    }
  }
}
