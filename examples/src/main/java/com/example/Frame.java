package com.example;

/** One picture from a camera. Millrace asks nothing of a record type but a way to get the bytes. */
public record Frame(String camera, long timestampMs, byte[] jpeg) {}
