package dev.hadron.internal.hybrid;

import java.lang.reflect.Constructor;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads and makes users' records, which need not be public. */
public final class Records {
  private Records() {}

  static @Nullable Object get(Record record, RecordComponent component) {
    try {
      var accessor = component.getAccessor();
      accessor.setAccessible(true);
      return accessor.invoke(record);
    } catch (ReflectiveOperationException | InaccessibleObjectException e) {
      throw unusable(record.getClass(), e);
    }
  }

  public static Object make(Class<?> type, @Nullable Object[] components) {
    try {
      Constructor<?> constructor =
          type.getDeclaredConstructor(
              Arrays.stream(type.getRecordComponents())
                  .map(RecordComponent::getType)
                  .toArray(Class<?>[]::new));
      constructor.setAccessible(true);
      return constructor.newInstance(components);
    } catch (ReflectiveOperationException | InaccessibleObjectException e) {
      throw unusable(type, e);
    }
  }

  private static RuntimeException unusable(Class<?> type, Exception cause) {
    if (cause instanceof InvocationTargetException
        && cause.getCause() instanceof RuntimeException own) {
      return own;
    }
    return new IllegalArgumentException(
        "cannot reach the components of the record "
            + type.getName()
            + ". Make it public and export its package, or open that to dev.hadron.core.",
        cause);
  }
}
