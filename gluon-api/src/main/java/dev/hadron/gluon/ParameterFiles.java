package dev.hadron.gluon;

import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Scope;
import dev.hadron.internal.ops.pointwise.Promotion;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Map;

/** Matches a file's arrays to a block's parameters, all of them or none. */
final class ParameterFiles {
  private ParameterFiles() {}

  /** A parameter that has several names may be in the file under any of them. */
  static void load(Path file, Map<String, Parameter> parameters) {
    try (var _ = Scope.open()) {
      Map<String, NDArray> arrays = NDArrays.load(file);
      var problems = new ArrayList<String>();
      var matched = new LinkedHashMap<Parameter, NDArray>();
      arrays.forEach(
          (name, array) -> {
            Parameter parameter = parameters.get(name);
            if (parameter == null) {
              problems.add("the block has no parameter '" + name + "'");
              return;
            }
            matched.putIfAbsent(parameter, array);
            if (!parameter.fits(array.shape())) {
              problems.add(parameter + " has shape " + array.shape() + " in the file");
            } else if (array.dtype() != parameter.dtype()
                && !(array.dtype().isFloating()
                    && Promotion.of(array.dtype(), parameter.dtype()) == parameter.dtype())) {
              problems.add(
                  parameter
                      + " is "
                      + parameter.dtype()
                      + ", which cannot hold the file's "
                      + array.dtype());
            }
          });
      parameters.values().stream()
          .distinct()
          .filter(parameter -> !matched.containsKey(parameter))
          .forEach(parameter -> problems.add(parameter + " is not in the file"));
      if (!problems.isEmpty()) {
        throw new IllegalArgumentException(
            file + " does not match the block:\n  " + String.join("\n  ", problems));
      }
      matched.forEach(Parameter::setData);
    }
  }
}
