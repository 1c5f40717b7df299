"""Files in and out, validated."""
