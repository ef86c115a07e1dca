<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" sourcelanguage="en_GB">
  <context>
    <name>Tunewell</name>
    <message>
      <source>  (answer)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>  (hidden)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>  (input)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source> minutes</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source> rows</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>% of {count:,}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;About Tunewell</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Copy</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Edit</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;File</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Find</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Go</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Help</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Import a workflow…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;New workflow…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Open a sheet…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Paste</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Quit</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Recent files</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Redo {edit}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Undo {edit}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>(no answer)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>(spot checks)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>1  Change to “{label}”</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>1 row</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>2  Keep “{label}”</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>3  Another label…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A breakpoint stands before a step that was removed.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A check is not filled in yet.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A checkpoint has a blank that is empty or out of range.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A goal is a few steps that Tunewell carries out for you, inside limits that it cannot cross.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A goal's cost limit counts this. A token is about three quarters of a word. A model on this computer is free unless you say otherwise.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A goal's request got no answer</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A guardrail has a blank that is empty or out of range.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A guardrail or a limit stopped the goal {0}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A larger one, for advice</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A method that cannot answer your usual sheet in that time is not chosen.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A model file (GGUF)…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A model server…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A near-copy is labelled “{label}”: {text}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A new label?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A new name takes effect at once, in earlier results and counts too.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A new version, or a step that changes a file, will wait here.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A percentage that is measured on some rows is never exact. “92% right (88 to 95)” means that the true figure is very likely between 88% and 95%: 19 of 20 such ranges hold it. More rows make it narrower.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A question to ask after each reply, if you have one</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A round may take</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A round needs examples: rows with the right answer filled in.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A round tries ways to answer your practice examples. Then it tests the best one on the held-out examples, which it never learned from. Nothing changes until you approve it.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A row drawn at random, which you answer without seeing Tunewell's answer. That makes it a fair measure of the rows that nobody reviews.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A sheet of examples…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A sheet of held-out examples…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A skill is a note that the model writes from its mistakes. The best enter the next round.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A spot check, drawn at random. Tunewell's answer is hidden until you give yours.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A step waits for the steps inside it, and for those whose results it uses. Of the steps that are ready, the lowest priority number goes first.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A trial</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>About {duration} for a short row on this computer.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>About {duration} left</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Accept</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Accept  (Enter)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Add</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Add a breakpoint</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Add a check</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Add a checkpoint</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Add a guardrail</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Add a label</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Add a label…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Add a model</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Add a model server</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Add a rule</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Add a step</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Add a step inside</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Add an example</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Add as a new label</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Add at least one step.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Add examples</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Add rows to label</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Add some examples, and they are checked here.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Add them up</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Adding the model</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Adding the rows to label</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Adding the server</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Addresses</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Advanced</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Advanced tools</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>After a round, this page shows how often your rows are answered right.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Aim</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Alarm level</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Alarm level…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>All done</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>All examples</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>All files</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>All labels</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>All rows</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>All {total:,} examples fit this kind.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Allow a folder…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Allow at least {duration} on this computer.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Also show slight doubts ({count:,})</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Also tries other ways of asking the chat model.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Also waits for</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Always ask me above</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>An AI model on this computer ({model}). Each try at improving takes at most {duration}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>An answer that fails a check is marked for review. Tuning never removes a check.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>An empty goal</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>And {count} more.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Another sheet is being answered. Try again when it is done.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Another word to hide</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Answer</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Answer a sheet under Results. The rows that need a second look come here.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Answer a sheet…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Answer columns</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Answer it</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Answer it with “{name}”</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Answer the sample's {title}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Answer: {names}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Answered by</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Answered requests</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Answering a sheet</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Answering…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Answers</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Answers that must not be missed</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Answers that must not be missed…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Any time</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Any workflow</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Anything about a chargeback is Billing</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Anything that is not ticked goes ahead, and is noted in History.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Appearance</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Apply your changes</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Approvals</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Approvals ({count})</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Approve</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Approved</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Approving</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Are the answers ids from a catalogue or another list of yours? Drop that list here.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Ask again</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Ask me first before</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Ask me first before using these methods</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Asking you</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Asks you first</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>At least this many right</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Back  (Page Up)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Back up</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Back up…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Became version {number}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Before which step</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Being tried now</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Belong there</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Best new version</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Best so far</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Better names need a chat model. You can download one under Models.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Better version found</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Between dates</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Both versions answer the same examples. Fixed counts those that only the new version got right, and broke those that only the old one did. The rest say nothing about which is better.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Breakpoint is on</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Breakpoints. The run waits there until you approve.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Browse…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Build a goal</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>By</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Cancel</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Candidates</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Cannot be opened</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Caught</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Caught 90%: of 10 rows that belong under this label, Tunewell puts 9 there and misses 1.
Belong there 90%: of 10 rows that Tunewell puts under this label, 9 belong there and 1 does not.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Cells copied from Excel…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Change</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Change answers</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Change answer…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Change it</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Change the answer of this row</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Change the answer of {count:,} rows</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Change the default model</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Change the kind of answer to “{title}”?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Change to {label}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Change: {question}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Change…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Changing answers</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Changing files</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Changing the examples</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Changing the kind of answer</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Check</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Check again with these choices</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Check that nothing was altered</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Check: {percent:.0%}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Checking for a graphics card (GPU)…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Checking the evidence</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Checking the history</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Checking what there is to learn</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Checking your examples…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Checkpoints. You get a warning, and the run goes on.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Checks</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Choose</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Choose Learn, below, to use your labels.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Choose a backup</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Choose a catalogue</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Choose a catalogue…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Choose a document</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Choose a file</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Choose a file…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Choose a folder</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Choose a folder that other programs may read</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Choose a goal</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Choose a label for the selected rows</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Choose a label…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Choose a model file</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Choose a sheet</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Choose a sheet of examples, or a saved sheet that you corrected</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Choose an exported workflow</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Choose the whole new catalogue</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Choose where to save</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Choose: {title}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Choosing rows…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Clear this list</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Close</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Code</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Code cannot be put to use until you choose a safety check under Settings, Advanced.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Code must pass this check before it can become a version.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Commonest mix-ups</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Compare</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Compare two rounds…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Confirm</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Confirm and label rows</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Confirm and start</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Confirm and tune</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Confirm the workflow first</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Confirm “{name}”</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Confirmed by</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Confirmed by {actor} on {time}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Copied the chart. Paste it into a message or a document.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Copies disagree</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Copy details</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Copy the chart</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Copy the chart {title}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Corrected</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Cost</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Could really be</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Creating {name}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Cu&amp;t</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Dark</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Data folder</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Dates</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Decide later</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Decide…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Deciding words</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Decision</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Default</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Default model</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Delete</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Delete this example?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Delete this goal?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Delete this sheet…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Delete {count:,} examples?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Delete {title}?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Delete “{name}”?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Delete…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Deleting</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Deleting the sheet</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Description</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Details</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Details of the risk check</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Did not finish</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Dismiss</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Dismiss the notification</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Dividing the examples into two groups</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Do</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Done</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Done first, as part of step {number}:</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Done: {edit}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Double-click a request to see its evidence.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Doubtful rows</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Download</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Download {model}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Downloaded.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Downloading {model}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Downloads up to {size} when it is first needed.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Draft a plan</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Drafting a plan</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Drawing</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Drawing the chart…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Drop a sheet here</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Drop a sheet here to have it answered</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Drop a sheet here to hide its personal data</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Drop a sheet of examples here to start a new workflow</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Drop an Excel or CSV file here</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Drop an Excel or CSV file here.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Each answer must {requirements}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Each example is answered from all the others. This takes a few seconds.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Each is checked against the others, so a label's only example always counts here.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Each kind of action has a figure for how likely it is to do harm, which you can change under Settings. They are estimates, not measurements. When those of a plan come to more than the limit, you are asked first.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Each kind of action has an assumed chance of doing harm. These are estimates, not measurements. Work that comes to more than your limit always asks you first.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Each method answers the same practice examples, a few at first and then more, and those that fall behind are dropped. A score on few rows is rough, and scores on different numbers of rows do not compare well.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Each row is your label, and each column is what Tunewell says. Green is where they agree. Click a number to see those examples.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Earlier requests</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Earlier steps</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Edit an example</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Edit the goal</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Edit the workflow…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Edit “{name}”</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Edit…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Entries checked against the hash chain: {count:,}. None was changed or removed.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Every example agrees with the examples that resemble it, or you have kept it.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Every example of {labels} gets the label below, and so do earlier results and counts.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Every field</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Every label</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Every label against every other</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Every round, decision and action is recorded here. Try other words or filters.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Every row and column is kept, and the answers are added beside them.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Every row goes to review for now. Good spot checks will let you check less.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Every row goes to review until Tunewell has measured this version.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Every row is labelled</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Every skill that you accepted, in any workflow. Evolve tries these first.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Every word that you chose to hide or to keep is deleted from this computer.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Everything</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Everything is replaced by the backup. What is here now is kept in the data folder.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Everything that was tried</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Evidence</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Evolve</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Evolve writes some. It can run unattended: they wait for your review.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Evolving skills</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Examples</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Examples like it are labelled “{label}”.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Examples of group {number}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Examples that may have the wrong label</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Examples: {count:,}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Export the goal</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Export to a file…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Export, with all its examples</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Export…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Failed</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Field</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Figure</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>File or address</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Files</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Find</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Find in the examples</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Find or add a tag</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Find similar examples with</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Finding similar examples…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Finding the best way to answer your rows…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Finish its plan, and press Run.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Finished</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Finished a step: {title}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Finished the goal {0}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>First seen in</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Fixed and broke</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Folders that other programs may use</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>For a few thousand rows, this can take a minute.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>For a job that a fixed rule can do. Code runs cut off from your files and the internet, and asks you first. It may import {modules}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>For a job that follows a fixed rule, such as tidying codes.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>For a million tokens</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Forget my choices…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Forget them</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Forget your choices?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Found</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>From</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>From a Hugging Face address…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>General</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Gets right</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Give {count:,} examples the same answer</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Go back</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Go back to the untuned version?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Go back to the untuned version…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Go back to version {number}?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Go back to version {number}…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Go through the skipped rows</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Go to Examples</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Goal</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Goals</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Going over the spot checks</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Group</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Grouping similar rows…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Groups found</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Guardrails. If one is broken the run ends, with no way to allow it.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Has a warning</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Has it got worse?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Have the AI model read your rows</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Have the AI model read your rows, and try {methods} of improving its answers</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Have the model write it</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Held-out example</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Held-out examples</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Held-out rows are never learned from. They test each version.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Held-out source</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Hidden until you check it</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Hide</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Hide slight doubts</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>High trust</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>History</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>History notes each change under your name, and marks these settings as {signature}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Hold all of them out</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Home</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>How it came about</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>How it came about:</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>How much to check</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>How often answers like this one were right on practice examples. Of the rows marked 90% sure, about nine in ten are right, as long as new rows resemble your examples.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>How often luck alone would give a lead this large, if the two versions were equally good. 0.01 is once in a hundred tries. It does not say how large the gain is.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>How sure it is</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>I accept the high-stakes wording, so that each run need not ask me</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>I accept this, so that each run need not ask me</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>I can review</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>I have labelled rows…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>I have no answers yet</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>I need this many right</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Ideas</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>If it needs one</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>If its time runs out while you review, press Ask again on Home.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>If you reject, say why</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Import a goal file…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Import a workflow…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Importing</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Improve it</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>In use</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Input columns</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Input: {names}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Insert</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Interrupted</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Interrupted. {done:,} of {total:,} rows answered.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Is this read correctly?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It all runs on this computer, and your data stays here.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It can answer your sheets once you have confirmed it.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It finds, proves and applies better ways to run a language model on your own computer.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It fixed {fixed:,} and broke {broke:,} of {row_count:,} practice examples.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It gave “{answer}”.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It got {count:,.0f} of them right, and the version before it {previous:,.0f}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It is not there  (Ctrl+Enter)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It is waiting for you under Approvals.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It learns from {train}, and is tested on {held_out:,} others that it never sees.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It learns from {train}. To prove that a version is better, it needs {missing}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It needs more memory than this computer has.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It needs no new test. Every version is kept, so you can change your mind.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It picks the rows that it would learn most from.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It said</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Its answer stays hidden until you have given yours in Review.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Its answers and your reviews of it are removed from Tunewell. Your own file is not touched.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Its download is deleted. You can download it again.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Its examples, versions, sheets and answers are removed for good. Its entries in History stay. So do backups and other files that you saved.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Its practice examples ({count:,}) are removed, and so are its held-out ones. Tunewell stops giving it once you apply your changes. To keep the examples, merge it into another label instead.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Its runs and their results go with it. Its entries in History stay.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Keep</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Keep as labelled</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Keep both</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Key</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Kind</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Label</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Label (type to change)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Label any remaining rows one at a time.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Label by group</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Label for these rows</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Label one at a time</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Label rows</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Label some rows</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Label the ticked rows ({count:,})</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Labelled as</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Labelled {labels}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Labelled “{expected}”, and Tunewell agrees</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Labelled “{expected}”, but Tunewell says “{predicted}”</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Labels</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Labels needed for a first round</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Labels that get confused</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Last 30 days</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Last 7 days</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Last sheet</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Later steps</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Learn</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Learn and run the first round</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Learn from 1 reviewed row</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Learn from a sheet…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Learn from all of them anyway</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Learn from examples</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Learn from {count:,} reviewed rows</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Learned from new examples</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Learned. Version {number} is now in use.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Learning from these rows could make it worse</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Learning from your changes</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Leave it</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Leave out</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Leave this goal unsaved?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Left behind</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Library…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Licence: {name}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Light</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Likeliest first, so the keys differ from row to row.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Likely culprits</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Likely wrong</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Likely wrong labels</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Limit the cost</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Limit the time</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Limit the tokens</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Limits</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Lines that start with + are added. Lines that start with - are removed.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Looking for personal data</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Looking through recent sheets…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Looks like</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Low trust</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Main events</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Make default</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Make {model} the default</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Mark as {label}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Marking rows</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Measuring whether more examples would help</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Medium trust</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Merge</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Merge into</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Merge labels</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Merge…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Methods that were tried</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Minutes</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Minutes for a round</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Minutes to evolve</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Minutes to wait</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Missed something? Type it, then Enter</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Mistakes</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Mix-ups</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Model</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Model on the server</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Models</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Models folder</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>More</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>More for step {number}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>More for {model}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Most cost</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Most of your answers occur only once, so they make a poor list.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Most time</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Most tokens</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Move step {number} down</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Move step {number} up</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Move the step</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Moving the example to practice</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>My usual sheet has</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Name</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Name each group. You can move single examples afterwards, with Edit.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Name of group {number}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Name of the figure</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Name the labels</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Names, places, organisations, e-mail addresses, phone, bank and card numbers become placeholders such as [PERSON_1]. Your file is not changed, and nothing leaves this computer.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Naming the groups</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Needed no approval</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Needed no approval: {0}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Needs review</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Needs review. {reason}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Needs review: the answer is less sure than your aim needs, might be a rare answer or one that must not be missed, is for a row unlike your examples, failed a check, or could not be read. Draft: none of that. Qualified draft: it also passed a check that could have failed. Reviewed: a person has checked it.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Needs: {fields}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>New</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>New goal</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>New topics</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>New topics could not be looked for</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>New workflow</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>New workflows use the default. It is downloaded when it is first needed.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No answer</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No answer: blocked</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No entry resembles this. Type to search the catalogue.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No examples yet</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No folder is allowed here.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No gain</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No gain is proven yet.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No graphics card (GPU) is in use. Models run on this computer's processor.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No label is clearly wrong</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No label looks wrong</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No longer at {location}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No new topics</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No other step</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No program here can open it</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No recent files</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No round has run yet</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No row goes to review just for being unsure.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No rows could be chosen</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No rows to group</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No single row stands out. Check your latest corrections or your sheet.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No skills yet</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No steps yet. Add them yourself, or have a plan drafted for you to review.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No tags ticked</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No versions yet</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Nobody answered</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>None</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>None of these</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>None yet</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>None. Until you add one, every answer is marked as a draft.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>None: code cannot be put to use</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Not a name</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Not answered in time: {0}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Not done</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Not hidden</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Not in the text</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Not known yet</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Not measured yet.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Not now</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Not picked</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Not started</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Not tested yet</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Not tried</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Note</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Note and name</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Notes</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Nothing can be pasted on this page.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Nothing differs.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Nothing has asked for your approval yet</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Nothing is left to review</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Nothing is waiting.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Nothing learned from your examples is in use yet.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Nothing to review</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Nothing to show</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Number</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Once there are enough labels for a first round, a chart shows whether more would help.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Once you confirm the workflow, each version that you approve is kept here.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>One example…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>One has the answer “{answer}”.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>One label on each line. If you paste two columns, the second is the description.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>One rule a line. The next search tries each, and keeps it only if it proves itself.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Only skipped rows are left</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Open</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Open Review</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Open another file…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Open it, and move it to practice</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Open the file</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Open the folder with the &amp;log</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Open the rows</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Open the sheet “{name}”</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Open {name}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Optional</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Or type the right answer</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Other</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Outcome</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Overnight</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Pages and workflows</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Part</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Passages of reference notes: {count:,}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Passed: it must {requirement}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Past rows with their right answers work best. No answers yet? Tunewell helps you label some.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Paste</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Paste cells</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Paste my own list…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Paste rows</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Pause</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Pause and ask me before {step}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Paused</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Paused. {done:,} of {total:,} rows answered.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Pauses to ask you</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Pick a row to see its skills, and how they came about.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Picked at random to test Tunewell, so it makes no suggestion.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Picture</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Plan</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Practice and held-out examples</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Practice examples</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Press a number to tick a tag, or type to find or add one</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Press a number, or Enter for the highlighted suggestion. Or type another label.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Press the number of an entry, or 0 for none of these.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Preview</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Price</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Priced at {price:g} for a million tokens.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Priority</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Programs that connect to Tunewell, such as a coding agent, can read the files in these folders without asking you. They never get hidden files, Tunewell's own data, or a file that has held-out examples in it.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Progress</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Proven in round {round_number}. Approved by {actor} on {time}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Put a new version to use</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Put inside the step above</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Put inside the step below</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Put version {0} of {1} to use.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Quit</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Quit without it?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Reading and analysing data</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Reading the history…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Reading the sheet</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Reading…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Ready to run.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Reason</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Recorded as</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Recorded when you approve something.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Recording your review</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Redact</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Redone: {edit}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Reference notes, from a document…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Reject</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Rejected</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Rejected, so this will not happen</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Remove</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Remove a rule</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Remove it</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Remove the reference notes</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Remove the step</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Remove {directory}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Remove {model}?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Remove…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Rename</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Rename or describe a label</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Rename or describe…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Rename the workflow</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Rename…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Repeated tests</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Replace the steps</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Report…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Request</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Requests at a time</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Restore</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Restore a backup…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Restore {name}?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Restored. What it replaced is kept as {path}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Restore…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Restoring</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Result</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Result of a removed step ({name})</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Result of step {title}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Results</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Resume</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Resume without them</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Retire</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Retire {labels}?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Retire…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Review</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Review 1 row</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Review a row</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Review and approve…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Review and confirm…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Review fewer rows…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Review first</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Review has {total:,} to go: these, and {count:,} picked at random as spot checks.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Review more rows</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Review progress</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Review skills ({count})…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Review the least sure {share:.0%} of rows, and about {accuracy:.0%} of the rest are right ({low:.0%} to {high:.0%}). Spot checks and unusual rows also go to Review.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Review the proposed skills</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Review them first</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Review {count:,} rows</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Reviewed</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Right</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Risk limit</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Risk of budget</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Round</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Round {0} of {1} found a better version.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Round {0} of {1} proved no gain.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Round {0} of {1} was blocked, with no result.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Round {number} ended with no result.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Round {number} found a better version, but it can no longer be approved.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Round {number} found a better version: {method}. Nothing changes until you approve it.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Round {number} is under way. You can go on working.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Round {number} proved nothing better.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Round {number}: {verdict}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Row</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Row to label</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Rows</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Rows and shares include your corrections. Spot checks count once you have answered them, so until then shares are of the other rows.

“Could really be” is the share that you would find by checking every row yourself, 19 times in 20. It narrows as you review.

Change is the difference from the sheet before, in percentage points.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Rows changed: {count:,}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Rows changed: {count:,}. Spot checks and rows without an answer were left as they are.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Rows for each label</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Rows in no group: {count:,}. They were set aside at random to test Tunewell, and come up when you label one at a time.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Rows of the group</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Rows that might be {labels} go to review.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Rows that might have a ticked answer go to review. That catches at least 85% on average.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Rows that need review in {sheet}: {count:,} of {total:,}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Rows to label, from a sheet with no answers…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Rows to review</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Rules</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Rules that stop it</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Run</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Run again</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Run code</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Run it</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Run the first round</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Run with your changes</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Running</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Running a goal</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Running code</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Runs</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Safety check for code</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Safety checks</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Safety decisions</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Same as this computer</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Sample</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Sample: {name}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Save</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Save  (Enter)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Save a copy…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Save a redacted copy</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Save a report</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Save a report…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Save and tune</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Save before the spot checks?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Save my decisions</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Save now</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Save the answers</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Save the answers…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Save the chart</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Save the chart {title}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Save the key, and do not share it</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Save the key…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Save the lines that are shown</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Save the report</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Saved as</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Saved as “{label}”. Ctrl+Z takes it back.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Saved files</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Saved {path}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Save…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Saving {file_name}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Say it as you would to a new colleague.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Say what you want done, in your own words</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Scoreboard</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Scores by label or field</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Scores on practice examples, so far. The best one then takes the final test.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Search</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Search further</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Search overnight</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Search the catalogue</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Search the catalogue  (type, or press /)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Search the rows</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Searches further for up to 8 hours.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Second model</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>See 1 new topic in {row_count:,} rows</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>See all of it</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>See it work first</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>See progress</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>See the results</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>See the rows</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>See the rows, and {notes}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>See why</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>See {count:,} new topics in {row_count:,} rows</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Select a name in the text first.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Select a name in the text, then choose its kind.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Select text above to fill in “{field}”.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Selected example</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Sending anything to an outside service</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Separate them with commas</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Set a price…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Set the lowest acceptable accuracy of</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Sets of skills</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Settings</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Sheet</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Show</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Show all</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Show it rows that you have sorted or answered before. It learns the job, tells you how often it gets it right, and then does next week's sheet.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Show its examples</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Show older versions</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Show the groups</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Showing {count:,} of {total:,}. Double-click a line for its details.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Showing {first} to {last} of {total} steps</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Showing {visible:,} of {total:,} practice examples.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Similar examples</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Skill</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Skill library</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Skills</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Skip  (Page Down)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Skipped.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Skipped. It will come back.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Small helper models</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Some names are missed, so read the copy before you share it. Your choices also apply to later sheets.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Source</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Split</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Split “{label}”</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Split “{label}” in two?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Split…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Spot check</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Spot checks</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Spot checks raise an alarm if the answers get worse.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Spot checks waiting in Review: {count:,}. The saved file shows every answer, so checks that you do afterwards can still raise an alarm, but no longer measure how often Tunewell is right.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Start a new workflow from it</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Start afresh</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Start again</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Start again?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Start from a template</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Started {0} with the untuned version.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Started {time}, and took {duration}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Starting version</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>State</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Status</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Step {numbers}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Step {number} cannot find a workflow named “{value}”.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Step {number} cannot find {value}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Step {number} cannot save as {value}. Choose a file name in a folder that exists.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Step {number} cannot save as {value}. Use a name that ends in .xlsx or .csv.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Step {number} uses the result of a step that was removed.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Steps</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Still going: {jobs}. What has finished is kept, and you can go on from there next time.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Still in the running</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Stop</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Stop after spending {value} on paid models (at the prices that you entered under Models)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Stop after {value} {unit} of work, not counting waits for you</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Stop and quit</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Stop and quit?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Stop for good</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Stop if a step calls a website other than {hosts}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Stop if a step uses a file outside {folder}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Stop if a step uses or gives the text {text}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Stop if it involves {action} and Settings rates that risk over {max_prob}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Stop if models read and write over {value} tokens in an hour (4 tokens are about 3 words)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Stop if the plan involves {action}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Stop if {metric} is outside {low} to {high}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Stop if {metric} is over {threshold}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Stop if {metric} is under {threshold}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Stop unless: {title}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Stop: {title}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Stopped</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Stopped by a rule</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Stops as soon as one way of answering wins clearly.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Storing the sheet</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Suggest better names</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Support tickets</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tabs of this workflow</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tags</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Take out of step {number}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Take the largest</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Take your time. When you are ready, press Resume on Home.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Taken back.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Task</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Teach it a rule</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Teach it a rule…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Test it on held-out examples</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tested a candidate on {0}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tested on {count:,} held-out examples: rows set aside, which it never learned from. The brackets give its likely range on new rows like them: {low:.0%} to {high:.0%}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Testing again and again gives luck more chances, so each further test on the same held-out examples needs a smaller p. New examples start afresh.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Text</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Text to try</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>That did not work</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>That is enough to start. More labels usually make it better.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>That is out of reach, so every row goes to review.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>That many can usually prove a gain of {points:.0f} percentage points or more.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>That model could not be downloaded</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>That step was not done. Press Ask again on Home.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The answer must: {requirement}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The answer was not changed.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The best new version</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The chance of luck (p)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The chat model</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The chat model is asked, with no tuning: “{prompt}”</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The code</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The copy</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The data file {path} is damaged. Whichever you choose, it is kept beside the new one.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The download is incomplete: {size} to download again.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The examples are up to date.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The examples come from</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The examples could not be checked</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The examples that you opened</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The file at {location} is incomplete. Replace it with a whole copy.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The file is no longer there</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The first round starts when the models are ready</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The first row names the columns</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The goal</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The goal did not finish</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The goal is done</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The goal is paused</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The goal is saved.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The goal {0} ended, because a step was rejected.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The goal {0} failed.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The goal {0} paused, because nobody answered.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The goal “{title}” asked for your approval and got no answer, so it did not finish.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The goal “{title}” is paused. Its finished steps are kept.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The goal “{title}” met a problem. Open it to see what went wrong.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The graphics card (GPU) is in use, for every model that fits in its memory.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The history is intact</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The job is a fixed rule.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The least share of right answers that you can live with, among rows that nobody reviews. You can check less once spot checks show that the version is above it.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The least that you can live with among rows that nobody reviews. Under it, every row goes to review. The default is your aim less 5 points, and Tunewell also watches for a fall of 10 points from what the version proved.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The likeliest mistakes come first. Press 1 to change the label, or 2 to keep it.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The lowest accuracy that you accept</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The method is that of round {round_number}. Approved by {actor} on {time}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The mistakes behind it</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The model's reply</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The names are unchanged</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The new workflow that you started has not been created yet.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The next round of tuning tries showing the model the passages that match each row.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The other changes are under Advanced.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The other examples say</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The pieces of words that the model reads and writes. More tokens take more time.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The price of {model}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The range in brackets</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The record as it is stored</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The request is waiting under Approvals</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The risk of a plan</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The rows could not be grouped</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The run stops at these bounds. Finished steps are kept.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The same place</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The saved file is out of date. Save again…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The server</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The skill</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The skill library</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The spot checks give no sign that this version has got worse.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The starting version</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The status of an answer</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The steps will run in this order: {numbers}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The task is worded: “{prompt}”</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The test examples come from</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The text is deleted from every version, and the one in use carries on without it. Until you close Tunewell, Undo brings it back as a new example.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The untuned version is in use: it only puts your question to the chat model.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The usual one</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The version in use carries on. A new version that is waiting for approval is withdrawn.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The workflow has changed since this version was tested.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The workflow starts again untuned, and you cannot go back to earlier versions.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The workflow used in step {number}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The workflow was imported</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>There are no examples to compare this with.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>There are no examples yet. Choose Add, or paste cells from Excel.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>There are none.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>There is nothing to redo.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>There is nothing to search on this page.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>There is nothing to undo.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>These are ordinary rows, labelled with no suggestion showing, so some may be held out</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>These figures are modelled, not measured. You can change them under Settings.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>These find similar examples. A workflow downloads the ones that it needs.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>These recent rows resemble each other, but none of your labels. Untick any that do not belong, and name the label. New sheets get it once you press the Learn button that then appears above.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>These rows are the likely culprits. Select any that you want to fix or keep. The rest are left out.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Things to warn about</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This cannot be saved: {problem}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This goal has not run yet</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This kind does not fit {count:,} of your {total:,} examples, which will be removed.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This model needs about {duration} for a round, more than you have allowed.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This row is a spot check.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This row was drawn at random. Its answer is hidden until you give yours.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This takes a few seconds.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This text is long, so it is shown in {count:,} parts. Choose a part:</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This workflow cannot be opened</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This workflow is busy. Try again when its current work has finished.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This workflow is new or has changed. Check it and confirm it before it learns.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tick all</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Time</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Times</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Title</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>To</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>To check</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>To review</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>To test on a separate sheet, add it here. It then learns from all of your first sheet.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>To try again, open “How much to check” and choose “Has it got worse?”</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Today</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Together these steps carry enough risk that it will ask before it starts.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tokens</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tokens in the last hour</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Too early to say</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Topic</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Trend</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Trend: {label}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Try a sample</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Try again</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Try it on practice examples</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Try one text</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Try one text…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Try the unproven method on a sheet…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Try to do better</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Trying the code</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tune</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tune again</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tunewell cannot open its data</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tunewell closed while it was improving “{title}”.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tunewell divides its examples into two groups, which you then check and name. Any held-out examples of this label first become practice examples, and that cannot be undone.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tunewell forgets it. A file of your own stays where it is.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tunewell found a better version. Nothing changes until you approve it.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tunewell had said: {answer}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tunewell has slight doubts about some. They may be wrong, or just hard.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tunewell learns from the practice examples, so a score on them can flatter. The held-out ones are sealed until the final test, like an exam. Only they can prove a gain.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tunewell mixes up none of the practice examples.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tunewell mixes up {fraction:.0%} of the practice examples. Double-click a line to see them.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tunewell needs no help for this: {low:.0%} to {high:.0%} of its answers are right. Spot checks, and rows that are unusual or very unsure, still go to Review.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tunewell says</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tunewell says: {answer}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tunewell sorted {row_count:,} rows into groups, and listed the typical words of each. Type a name over them. Give two groups the same name to join them, or clear a name to drop it.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tunewell starts to give a new label once it has learned from one example of it.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tunewell workflow</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tuning {name}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tuning, or answering rows on this computer</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Two rounds side by side</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Type or paste one text. Nothing is stored.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Type the answer, or press Down for the list</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Type the answer, or select it in the text</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Typical rows</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Typical words: {words}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Under Answer, pick the column with your answers.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Undo the last merge</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Undone. The spot checks still count your first answer.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Undone: {edit}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Undone: {edit}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Unit of time</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Untick all</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Untick the rows that do not belong, then label the rest together.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Until {time:%H:%M}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Untuned version</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Update the catalogue…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Use</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Use a template's steps</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Use it</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Use my own labels</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Use the default</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Use the likely label</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Use these labels</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Use this label</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Use this one instead</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Use {file_name} as reference notes?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Using a new version, or checking fewer rows (always)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Verdict</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Version</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Version {number}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Version {number} is in use, from before your latest changes.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Version {number} is in use.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Version {number} is in use: {method}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Versions</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Waiting</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Waiting for you</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Waiting for your approval</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Waiting for your approval: {summary}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Waits for</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Warn if a step calls a website other than {hosts}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Warn if a step uses a file outside {folder}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Warn if a step uses or gives the text {text}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Warn if it involves {action} and Settings rates that risk over {max_prob}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Warn if the plan involves {action}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Warn if {metric} is outside {low} to {high}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Warn if {metric} is over {threshold}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Warn if {metric} is under {threshold}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Warn unless: {title}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Warnings so far</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Way of answering</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Web page</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Welcome to Tunewell</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Went back to the untuned version in</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>What</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>What belongs under this label? You can leave this empty.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>What changes</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>What differs</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>What does a right answer look like?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>What does this mean?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>What happened</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>What is the right answer for this row?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>What is the right answer?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>What is the task?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>What it learned from your examples</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>What may it do?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>What the &amp;figures mean</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>What the counts mean</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>What this means</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>What to do</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>What to do next</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>What was found</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>What will happen</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>What you check</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>What you leave empty stays as it is.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>When</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>When it runs</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>When several rows of recent sheets fit none of your labels, they are offered here.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>When to stop</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>When work has several risks</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Where the best new version goes wrong</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Where the starting version goes wrong</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Which checks must always run?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Which examples are kept aside (held out), to test it fairly?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Which figure does an extension's step report?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Which model, and how much time?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Which run</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Who</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Why it was tried: {reason}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Why should this do better?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Why this answer</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Why you are asked</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Why?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>With this model, allow a round {duration} or more.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Withdrawn</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Withdrawn: {0}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Workflow</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Workflows</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Would more examples help?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Write and run code</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Write code</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Writing code</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Writing new skills (notes for the chat model)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>You approve only what is shown here. This code (its digest) identifies it</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>You are asked before a workflow's rows go to another computer. The key is kept with this computer's other passwords.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>You can change your answer.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>You can open one. It then cannot test anything, so it becomes a practice example. This cannot be undone.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>You gave this answer to the same text before.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>You had started a new workflow. What you entered there will be discarded.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>You have changed the goal since this run. Only a new run uses your changes.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>You labelled it</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>You need not label them all. To start, Tunewell needs {minimum} rows to learn from (you have {train:,}) and {minimum} to be tested on (you have {held_out:,}). Those come up when you label one at a time.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>You said: {answer}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>You will label some rows first. A random part of those is kept aside for the test.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Your aim</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Your answer</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Your answers are in the results. Learning from them makes the next sheet better.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Your approval is needed</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Your choice</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Your data</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Your earlier review of the same text</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Your labels</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Your name</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Your own step</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Your text goes to a server ({model}). Each try at improving takes at most {duration}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>a figure</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>a step that was removed</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>add an example</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>add examples</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>add reference notes</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>add the label “{label}”</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>add the labels</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>and I can wait</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>and tell me {note} under the name {name}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>another figure…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>change a label to “{label}”</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>delete examples</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>describe “{label}”</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>edit an example</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>edit {count:,} examples</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>for at most</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>high trust</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>hours</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>http://localhost:11434. Separate several with commas.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>in place of the untuned version.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>in that sheet</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>keep the label “{label}”</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>label a row as “{label}”</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>label the rows as “{label}”</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>low trust</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>medium trust</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>merge into “{label}”</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>minutes</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>none yet</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>of {count:,} tested</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>or</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>paste answers</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>remove the reference notes</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>rename “{label}”</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>retire {labels}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>seconds</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>split “{label}”</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>step {title}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>the first step that changes, sends or runs something</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>the step “{title}”</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>up to {0}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{accuracy:.0%} of {count:,}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{accuracy:.0%} right.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{action}: asks you first ({trust}).</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{action}: does not ask you ({trust}).</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{bound:g} of {budget:g}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{confidence:.0%} sure</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{correct_count:,} of {row_count:,} practice examples right.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{count:,} examples from {source} are held out. Tunewell never learns from them, so they give an honest test of each version.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{count:,} more held out for testing…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{count:,} of its {total:,}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{count:,} of {total:,}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{count:,} rows</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{count:,} rows take</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{done:,} done, {remaining:,} to go</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{done:,} of {total:,} rows answered so far.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{done:,} of {total:,} rows answered.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{done:,} of {total:,} rows answered. Nothing is left to review.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{error_count:,} of {row_count:,} practice answers were wrong.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{examples}, {count:,} left out</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{file_name}. Hidden: {hidden_count:,}. To check: {doubtful_count:,}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{file_name}: {count:,} entries, with their ids in “{column}”</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{labeled:,} labelled, {unlabeled:,} not labelled</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{labels} found</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{location}, which passes your text on to {hosts}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{minutes}:{seconds:02} left to decide. After that, nothing is changed.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{name} answered.xlsx</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{name} report.html</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{name} report.pdf</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{note} To go on as it is, pick a kind below.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{number}. {title}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{path} could not be opened. It may have been moved.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{path} has been moved or deleted.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{percent:.0%} sure</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{size} to download.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{time}: {status}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{title} (trial), {time}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{title}: {value}, of at most {limit}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{title}: {value}, with no limit</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>“Tune” is the quick try: it stops at the first clear winner. “Search further” takes longer, and also tries other ways of asking the chat model.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>“{pair.expected}” was taken for “{pair.given}” {pair.count} times.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>“{row}” should be “{expected}”.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>“{source}” ({count:,}) may be another spelling of “{target}”.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>“{text}” is a new label. Press Enter again to add it, or Down to pick {labels}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>“{text}” is a new label. Press Enter again to add it.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>“{text}” is a new tag. Press Enter again to add it.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>“{text}” is not one of your labels. Add it, or pick one of them.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>“{text}” is not one of your labels. Did you mean this one?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>“{text}” is {answer}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>“{text}” is {answer}. Tunewell had said {prediction}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>“{title}” is only partly answered. The answers so far are kept.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>✓ Changed</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>✓ Deleted</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>✓ Kept</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Errors</name>
    <message>
      <source>A model's name can hold only letters, digits, dots and hyphens.</source>
      <comment>model_name_invalid</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A workflow needs a name of 1 to {max_length} characters.</source>
      <comment>workflow_name_invalid</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>An example that has been practice for “{workflow_name}” cannot be held out.</source>
      <comment>train_example_held_out</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Choose a sheet, and pick its input column.</source>
      <comment>input_column_not_selected</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Give a name, so that the history can say who decided.</source>
      <comment>actor_required</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Give it a sheet, and pick the column that holds the input.</source>
      <comment>examples_table_missing</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No column looks like the answers. Pick the column that holds them.</source>
      <comment>answer_column_not_found</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No row has both an input and an answer. Tick “I have no answers yet”, or pick another column.</source>
      <comment>no_labeled_rows_imported</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>None of your examples has this kind of answer. Pick another kind, or another answer column.</source>
      <comment>no_valid_examples</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Only a workflow whose answer is one of a list has labels, and “{workflow_name}” has none.</source>
      <comment>workflow_has_no_labels</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Only “An entry of a catalogue” takes a catalogue. Pick that kind of answer, or remove the catalogue.</source>
      <comment>catalog_not_supported</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Pick a kind of answer that fits your examples.</source>
      <comment>task_type_not_selected</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Pick the column that holds the answer.</source>
      <comment>answer_column_not_selected</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Row {row_number} of {file_name} has no id in the column “{column_name}”. Give it one other than “none”, or delete the row, and choose the file again.</source>
      <comment>catalog_id_missing</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Row {row_number} of {file_name} has the id “{entry_id}”, and so does row {first_row_number}. Give each entry its own id in the column “{column_name}”, and choose the file again.</source>
      <comment>catalog_id_duplicate</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Say in a sentence what should be done with each row.</source>
      <comment>task_prompt_not_entered</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Say in a sentence why this code should do better.</source>
      <comment>hypothesis_missing</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Say what the goal is.</source>
      <comment>goal_text_not_entered</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>That cannot be an example here: {reason}.</source>
      <comment>example_invalid</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>That cannot be the answer here: {reason}.</source>
      <comment>human_label_invalid</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>That is Tunewell's own data file. Save the backup under another name.</source>
      <comment>backup_path_reserved</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>That sheet is no longer there.</source>
      <comment>batch_run_not_found</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>That sheet of “{workflow_name}” was not found. Answer a sheet first.</source>
      <comment>counted_run_not_found</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The answers of “{workflow_name}” are not labels, so there is nothing to count.</source>
      <comment>answers_not_countable</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The catalogue has no entry with the id “{entry_id}”. If it is new, update the catalogue under Examples.</source>
      <comment>catalog_entry_not_found</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The code must define solve(task), in at most {max_length:,} characters.</source>
      <comment>code_invalid</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The examples were changed elsewhere in the meantime. Look at them, and try again.</source>
      <comment>examples_modified_concurrently</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The key cannot be kept, because this computer has no keyring that is open.</source>
      <comment>keyring_unavailable</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The minutes must be more than 0, and at most a week.</source>
      <comment>minutes_out_of_range</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The task has no wording. Say in a sentence what should be done with each row.</source>
      <comment>task_prompt_empty</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The workflow was changed elsewhere in the meantime. Open it again, and repeat your change.</source>
      <comment>workflow_modified_concurrently</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>There are two of the {noun} “{name}”. Remove one extension.</source>
      <comment>duplicate_name</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>There are {label_count:,} different answers, and a list can hold {max_count:,}. Check the answer column, or pick another kind of answer.</source>
      <comment>too_many_labels</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>There is already a label called “{label}”. Choose another name, or use Merge to make the two one.</source>
      <comment>label_name_in_use</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>These held-out examples are no longer in the data file.</source>
      <comment>held_out_set_not_found</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>These practice examples are no longer in the data file.</source>
      <comment>train_set_not_found</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This kind of answer needs a catalogue, which you choose when you make the workflow, under your sheet.</source>
      <comment>catalog_required</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This row has not been answered yet.</source>
      <comment>row_not_predicted</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This workflow is busy. Try again when its current work has finished.</source>
      <comment>bulk_edit_blocked</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>To change the kind of answer, choose Edit in the workflow's menu.</source>
      <comment>task_type_changed</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tunewell has already learned from that correction, so it cannot be undone. Change the answer again instead.</source>
      <comment>human_label_adopted</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tunewell is at work, here or in another window. Stop that before restoring.</source>
      <comment>restore_blocked_by_job</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Type a name for the label.</source>
      <comment>label_not_entered</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Version {number} was made for another kind of answer, so it cannot be used any more.</source>
      <comment>version_has_other_task_type</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>You copied {pasted_count} answers, and the number of rows selected is {selected_count}. Select as many rows as you copied, or copy one answer.</source>
      <comment>pasted_row_count_mismatch</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{description} gives “{key}” twice in one place. Keep one of them.</source>
      <comment>duplicate_json_key</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{description} holds half of a Unicode character. Type that text again.</source>
      <comment>unpaired_surrogate</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{description} is nested too deeply.</source>
      <comment>nesting_too_deep</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{path} could not be saved ({reason}). Choose another name or folder.</source>
      <comment>file_save_failed</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{unknown_count:,} of your {id_count:,} answers are not in {file_name}. Check that it is the right catalogue, and that the answer column holds its ids.</source>
      <comment>catalog_ids_unknown</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>“{title}” does not fit your examples: {invalid_count:,} of the {example_count:,} have another kind of answer. Pick another kind, or make a new workflow from other examples.</source>
      <comment>examples_incompatible_with_task_type</comment>
      <translation type="unfinished" />
    </message>
    <message>
      <source>“{workflow_name}” has not earned a step up. {evidence}</source>
      <comment>tier_not_eligible</comment>
      <translation type="unfinished" />
    </message>
  </context>
</TS>
