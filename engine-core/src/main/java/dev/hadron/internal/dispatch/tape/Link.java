package dev.hadron.internal.dispatch.tape;

/** The place of a tracked value on the tape. */
public record Link(TapeNode node, int output) {}
