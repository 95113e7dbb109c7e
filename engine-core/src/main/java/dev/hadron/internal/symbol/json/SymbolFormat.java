package dev.hadron.internal.symbol.json;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.primitive.Literal;
import dev.hadron.internal.mxnet.OwnOperators;
import dev.hadron.internal.mxnet.schema.Attribute;
import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.mxnet.schema.Schema;
import dev.hadron.internal.mxnet.schema.Syntax;
import dev.hadron.internal.ops.symbolic.Constant;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The names that the reader and the writer share. */
public final class SymbolFormat {
  /**
   * The version of what Hadron adds to MXNet's format: its notes, annotations and own operators.
   */
  static final int VERSION = 1;

  static final String VERSION_KEY = "hadron_format";
  static final String MXNET_VERSION_KEY = "mxnet_version";

  /** As MXNet 1.9.1's own builds stamp their files. They warn of anything higher. */
  static final int MXNET_VERSION = 10900;

  static final String VARIABLE = "null";
  static final String CONSTANT = OwnOperators.PREFIX + "constant";

  private SymbolFormat() {}

  /** A constant's elements are little-endian, in Base64. */
  static Map<String, String> attributesOf(Constant constant) {
    Literal literal = constant.literal();
    return Map.of(
        "dtype",
        literal.type().dtype().toString(),
        "shape",
        literal.type().shape().toString(),
        "bytes",
        Base64.getEncoder().encodeToString(literal.bytes().array()));
  }

  static Constant constantOf(Map<String, String> attributes) {
    Invocation parsed =
        Invocation.withoutInputs(
            new Schema(
                    CONSTANT,
                    List.of(),
                    List.of(),
                    List.of(
                        new Attribute("dtype", Syntax.DTYPE, null, false),
                        new Attribute("shape", Syntax.LONGS, null, false),
                        new Attribute("bytes", Syntax.TEXT, null, false)),
                    Set.of())
                .parse(attributes));
    var type = new TensorType(parsed.dtype(), parsed.shape("shape"));
    byte[] bytes = Base64.getDecoder().decode(parsed.choice("bytes"));
    require(
        bytes.length == type.bytes(),
        "%s takes %d bytes, but there are %d",
        type,
        type.bytes(),
        bytes.length);
    return new Constant(new Literal(type, ByteBuffer.wrap(bytes)));
  }
}
