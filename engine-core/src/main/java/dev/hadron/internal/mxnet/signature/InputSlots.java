package dev.hadron.internal.mxnet.signature;

import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.mxnet.schema.Schema;
import dev.hadron.internal.ops.symbolic.Role;
import java.util.List;

/** The inputs that an operator takes with given attributes. */
public final class InputSlots {
  private InputSlots() {}

  /** Returns their names. Of any number of like inputs, it names none. */
  public static List<String> names(Schema schema, Invocation attributes) {
    if (schema.name().equals("UpSampling") && attributes.is("sample_type", "bilinear")) {
      return List.of("data", "weight");
    }
    return schema.inputs().stream()
        .filter(
            input -> !input.endsWith("...") && (!input.endsWith("?") || isTaken(input, attributes)))
        .map(input -> input.replace("?", ""))
        .toList();
  }

  private static boolean isTaken(String optional, Invocation attributes) {
    return switch (optional) {
      case "label?" -> true;
      case "bias?" -> !attributes.flag("no_bias");
      case "gamma?" -> attributes.is("act_type", "prelu");
      case "state_cell?" -> attributes.is("mode", "lstm");
      case "bins?" -> !attributes.has("bin_cnt");
      default -> attributes.flag("use_" + optional.replace("?", ""));
    };
  }

  public static Role role(Schema schema, List<String> names, int input) {
    if (input >= names.size() || !names.getFirst().equals("data")) {
      return Role.DATA;
    }
    return switch (names.get(input)) {
      case "weight", "bias", "gamma", "beta", "parameters" -> Role.PARAMETER;
      case "moving_mean", "moving_var", "moving_avg" -> Role.AUXILIARY;
      case "label" -> schema.inputs().contains("label?") ? Role.LABEL : Role.DATA;
      default -> Role.DATA;
    };
  }

  /** Whether a file gives the number of its inputs, as {@code num_args}. */
  public static boolean areCounted(Schema schema) {
    return List.of("Concat", "stack", "add_n", "khatri_rao", "UpSampling", "Crop")
        .contains(schema.name());
  }
}
