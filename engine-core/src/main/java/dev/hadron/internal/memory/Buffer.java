package dev.hadron.internal.memory;

/** A block of one device's memory. A device with streams also records here what last used it. */
public interface Buffer {
  long capacity();
}
