package dev.hadron.internal.engine.event;

import dev.hadron.Context;
import dev.hadron.engine.event.Activity;
import dev.hadron.internal.base.Site;
import org.jspecify.annotations.Nullable;

/**
 * A call on the user's thread.
 *
 * @param compiled what is compiled, if that is the call
 */
public record ApiCall(String name, Site site, boolean blocks, @Nullable Compiled compiled)
    implements Activity {
  /** An operator or a graph, and the type of its first input. */
  public record Compiled(String name, boolean isGraph, String input) {}

  public static final String READ = "waitToRead";
  public static final String WAIT_FOR_DATA = "waitForData";
  public static final String COMPILE = "compile";

  @Override
  public Kind kind() {
    return Kind.API_CALL;
  }

  @Override
  public Context context() {
    return Context.cpu();
  }
}
