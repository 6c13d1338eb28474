format: 1
events:
  - shell: "echo '\"naïve\" \\ 日本語\n🦀'"
    expect: {decision: deny, says: "Say \"non\" to C:\\temp,\n\tschön 日本語 🦀"}
