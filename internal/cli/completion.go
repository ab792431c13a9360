package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/weir/weir/client"
	"github.com/weir/weir/internal/prose"
)

// completionPatience is how long a press of Tab waits for the server.
const completionPatience = 2 * time.Second

// Each script passes the words before the cursor to Complete, and offers files where that has nothing.
var scripts = map[string]string{
	"bash": `_weir() {
  local word line=${COMP_LINE:0:COMP_POINT} words
  read -ra words <<<"$line"
  [[ $line == *" " ]] && words+=("")
  COMPREPLY=()
  while read -r word; do COMPREPLY+=("$word"); done < <("$1" __complete -- "${words[@]:1}" 2>/dev/null)
}
complete -o default -F _weir weir
`,
	"zsh": `_weir() {
  local -a found
  found=(${(f)"$(${words[1]} __complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _weir weir
`,
	"fish": `function __weir_complete
    set -l current (commandline -ct)
    weir __complete -- (commandline -opc)[2..] "$current" 2>/dev/null | string match -r '.+'; or __fish_complete_path "$current"
end
complete -c weir -f -a '(__weir_complete)'
`,
}

// Completion is the command that prints a shell's completion script.
type Completion struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"The shell: bash, zsh or fish."`
}

// Help is shown by --help.
func (*Completion) Help() string {
	return examples("Tab then completes commands and flags and, with WEIR_TOKEN set, workspaces and proposals. Put the line in your shell's start-up file.",
		`eval "$(weir completion bash)"`, `eval "$(weir completion zsh)"`, "weir completion fish | source")
}

// Run prints the script.
func (c *Completion) Run(console Console) error {
	_, err := io.WriteString(console.Out, scripts[c.Shell])
	return err
}

// Complete is the hidden command that the scripts call.
type Complete struct {
	Connection `embed:""`
	Words      []string `arg:"" optional:"" sep:"none" help:"The words up to the cursor."`
}

// Run prints what the last word could become, one to a line.
func (c *Complete) Run(ctx context.Context, console Console, parsed *kong.Context) error {
	if len(c.Words) == 0 {
		return nil
	}
	last := c.Words[len(c.Words)-1]
	for _, word := range c.candidates(ctx, parsed.Model.Node, c.Words[:len(c.Words)-1], last) {
		if word != "" && strings.HasPrefix(word, last) {
			fmt.Fprintln(console.Out, prose.Clean(word))
		}
	}
	return nil
}

func (c *Complete) candidates(ctx context.Context, node *kong.Node, before []string, last string) (words []string) {
	position := 0
	for i := 0; i < len(before); i++ {
		name, value, joined := strings.Cut(before[i], "=")
		if flag := findFlag(node, name); flag != nil {
			if !joined && !flag.IsBool() {
				i++
				if i == len(before) {
					return flag.EnumSlice()
				}
				value = before[i]
			}
			c.take(flag.Name, value)
		} else if at := slices.IndexFunc(node.Children, func(child *kong.Node) bool { return child.Name == name }); at >= 0 {
			node = node.Children[at]
		} else {
			position++
		}
	}
	if strings.HasPrefix(last, "-") {
		for _, flag := range slices.Concat(node.AllFlags(true)...) {
			words = append(words, "--"+flag.Name)
		}
		return words
	}
	for _, child := range node.Children {
		if !child.Hidden {
			words = append(words, child.Name)
		}
	}
	if n := len(node.Positional); position < n || n > 0 && node.Positional[n-1].IsSlice() {
		arg := node.Positional[min(position, n-1)]
		return append(arg.EnumSlice(), c.fetch(ctx, arg.Tag.Get("complete"), last)...)
	}
	return words
}

func findFlag(node *kong.Node, word string) *kong.Flag {
	for _, flag := range slices.Concat(node.AllFlags(false)...) {
		if word == "--"+flag.Name {
			return flag
		}
	}
	return nil
}

// take uses the connection's flags that the line holds so far.
func (c *Complete) take(flag, value string) {
	if setting := map[string]*string{"url": &c.URL, "token": &c.Token, "org": &c.Org}[flag]; setting != nil {
		*setting = cmp.Or(value, *setting)
	}
}

// fetch gives nothing on any error, as there is nowhere to show one.
func (c *Complete) fetch(ctx context.Context, kind, prefix string) (words []string) {
	if kind == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, completionPatience)
	defer cancel()
	s, err := c.connect(ctx, &printer{console: Console{Out: io.Discard, Err: io.Discard}})
	if err != nil {
		return nil
	}
	if kind == "proposal" {
		list, _ := s.proposals(ctx)
		for _, change := range cmp.Or(list, &client.ChangeList{}).Items {
			words = append(words, change.ID)
		}
		return words
	}
	list, _ := s.api.ListWorkspacesAll(ctx, s.org, &client.ListWorkspacesParams{Select: "name:" + prefix + "*"})
	for _, w := range cmp.Or(list, &client.WorkspaceList{}).Items {
		words = append(words, w.Name)
	}
	return words
}
