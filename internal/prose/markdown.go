package prose

import (
	"regexp"
	"strings"
)

var (
	plainWord = regexp.MustCompile(`^[("]*([\pL\pN]+(['_-][\pL\pN]+|,[0-9]{3})*|--[a-z-]+)[)".,:;?]*$`)
	backticks = regexp.MustCompile("`+")
)

// Markdown puts each word that could be markup, a link or a mention in a code span. Backslashes would not stop the last two.
func Markdown(text string) string {
	words := strings.Fields(Clean(text))
	for i, word := range words {
		// A number at the start of a line could begin a list.
		if !plainWord.MatchString(word) || i == 0 && word[0] <= '9' {
			bare := strings.TrimRight(word, ".,:")
			words[i] = CodeSpan(bare) + word[len(bare):]
		}
	}
	return strings.Join(words, " ")
}

// CodeSpan is Markdown that shows a text as it is, on one line.
func CodeSpan(text string) string {
	text = Compact(text)
	if text == "" {
		return ""
	}
	fence := "`"
	for _, run := range backticks.FindAllString(text, -1) {
		fence = max(fence, run+"`")
	}
	if fence != "`" {
		text = " " + text + " "
	}
	return fence + text + fence
}
