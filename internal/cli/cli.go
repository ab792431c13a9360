// Package cli holds the commands that ask and change. They use the public client, which calls a server or,
// where none is given, the API's handlers in this process, on a snapshot.
package cli

import "io"

// Console is where a command reads and writes.
type Console struct {
	In       io.Reader
	Out, Err io.Writer
}

// Exit is the status of a command that has said all there is to say.
type Exit int

// The statuses other than success, as Terraform has them.
const (
	// ExitFailed means that the command could not do its job.
	ExitFailed Exit = 1
	// ExitChanges means no, or that there are problems or something to do.
	ExitChanges Exit = 2
)

func (Exit) Error() string { return "" }

// ExitCode is the status for the process.
func (e Exit) ExitCode() int { return int(e) }

// Commands is every command of this package. The error of each one's Run is an Exit.
type Commands struct {
	Report     Report     `cmd:"" group:"Ask" help:"Sum up an organization: its exposure, its worst findings and what to do next."`
	Workspaces Workspaces `cmd:"" group:"Ask" help:"List workspaces and how they share their state."`
	Readers    Readers    `cmd:"" group:"Ask" help:"List the workspaces that were seen to read one."`
	Outputs    Outputs    `cmd:"" group:"Ask" help:"List a workspace's outputs, and who uses each."`
	CanRead    CanRead    `cmd:"" group:"Ask" help:"Say whether one workspace may read another, and why."`
	WhoCanRead WhoCanRead `cmd:"" group:"Ask" help:"List the teams that can get at a state, or the states that a team or a person can."`
	Impact     Impact     `cmd:"" group:"Ask" help:"List everything that depends on a workspace."`
	Stale      Stale      `cmd:"" group:"Ask" help:"List the consumers that have not run since an output that they use changed."`
	Order      Order      `cmd:"" group:"Ask" help:"Sort workspaces into waves, in the order in which to apply or destroy them."`
	Triggers   Triggers   `cmd:"" group:"Ask" help:"List reads that have no run trigger, and triggers that have no read."`
	Findings   Findings   `cmd:"" group:"Ask" help:"List what deserves a look, the most severe first."`
	History    History    `cmd:"" group:"Ask" help:"List changes of access, newest first."`
	Review     Review     `cmd:"" group:"Ask" help:"List each grant and broad share with its reason, author and evidence."`
	Proposals  Proposals  `cmd:"" group:"Ask" help:"List the changes that wait for approval."`

	Scan  Scan  `cmd:"" group:"Code" help:"Find the reads in Terraform code, down to the output, the file and the line."`
	Check Check `cmd:"" group:"Code" help:"Say whom a change to Terraform code would break, before it merges."`

	Grant   Grant   `cmd:"" group:"Change" help:"Let consumers read a producer."`
	Revoke  Revoke  `cmd:"" group:"Change" help:"Take consumers off a producer's list."`
	Narrow  Narrow  `cmd:"" group:"Change" help:"Replace broad sharing with a list of the seen readers."`
	Align   Align   `cmd:"" group:"Change" help:"Make consumer lists equal to the seen readers."`
	Approve Approve `cmd:"" group:"Change" help:"Approve a proposal and apply it."`
	Reject  Reject  `cmd:"" group:"Change" help:"Reject a proposal, or withdraw your own."`
	Undo    Undo    `cmd:"" group:"Change" help:"Undo a change."`
	Plan    Plan    `cmd:"" group:"Change" help:"Show what applying a rules file would do."`
	Apply   Apply   `cmd:"" group:"Change" help:"Save a rules file and apply its plan."`
	Replan  Replan  `cmd:"" group:"Change" help:"Run the stale consumers of a selection, in order, with your own upstream token."`
	Ensure  Ensure  `cmd:"" group:"Change" help:"Have the rules give a new workspace its access now, and wait for it."`
}

// examples is the end of a command's help. The indent keeps its lines from being wrapped.
func examples(about string, lines ...string) string {
	about += "\n\nExamples:\n"
	for _, line := range lines {
		about += "\n\t" + line
	}
	return about
}
