/** Who is signed in: `{user, name, isOwner, conversation, timezone}`. It is filled before any page loads. */
export const session = {};
