package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// unmarshalBody is json.Unmarshal, less two things that JSON allows: a NUL, which Postgres cannot store,
// and a field given twice, of which one would be dropped without a word.
func unmarshalBody(data []byte, v any) error {
	// Clients send null for a body that they leave out.
	if string(bytes.TrimSpace(data)) == "null" {
		data = []byte("{}")
	}
	if err := json.Unmarshal(data, v); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return fmt.Errorf("not JSON at byte %d: %w", syntax.Offset, err)
		}
		return err
	}
	return checkValue(json.NewDecoder(bytes.NewReader(data)))
}

// checkValue walks the next value, which is known to parse.
func checkValue(d *json.Decoder) error {
	token, err := d.Token()
	if text, ok := token.(string); ok && strings.ContainsRune(text, 0) {
		return errors.New(`a string holds the character \u0000, which cannot be stored`)
	}
	if _, nested := token.(json.Delim); !nested {
		return err
	}
	seen := map[string]bool{}
	for d.More() {
		if token == json.Delim('{') {
			key, _ := d.Token()
			// Fields match without regard to case.
			name := strings.ToLower(fmt.Sprint(key))
			if seen[name] {
				return fmt.Errorf("the field %.50q is given twice", name)
			}
			seen[name] = true
		}
		if err := checkValue(d); err != nil {
			return err
		}
	}
	_, err = d.Token()
	return err
}
