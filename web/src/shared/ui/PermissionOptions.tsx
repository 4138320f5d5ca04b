/** The choices of a field that sets a permission mode. */
export function PermissionOptions() {
  return (
    <>
      <option value="auto">Work in a sandbox, ask to leave it</option>
      <option value="ask">Ask for everything</option>
      <option value="edits">Edit, commit and verify freely</option>
      <option value="bypass">Never ask: agents can act as you</option>
    </>
  );
}
