package tfcode_test

import (
	"fmt"
	"testing"
)

func TestAGrantInTheCodeMarksItsRead(t *testing.T) {
	const reads = "read net \"net\"\nread vault \"vault\"\n"
	grant := func(producer, consumer string) string {
		return fmt.Sprintf("resource \"weir_grant\" \"it\" {\n  producer = %s\n  consumer = %s\n}\n", producer, consumer)
	}
	check(t, map[string]example{
		"by name":              {code: reads + grant(`"NET"`, "terraform.workspace"), want: "net asks; vault"},
		"for another consumer": {code: reads + grant(`"net"`, `"web"`), want: "net; vault"},
		"by id":                {code: reads + grant(`"ws-Jb44fpYRVvMNFjW3"`, `"app-prod"`), want: "net asks; vault asks"},
		"switched off":         {code: reads + grant("\"net\"\n  count = 0", `"app-prod"`), want: "net; vault"},
		"in a module":          {code: reads + "module \"m\" { source = \"../m\" }\n-- m/main.tf --\n" + grant(`"vault"`, `"app-prod"`), want: "net; vault asks"},
		"that the read names":  {code: "read net weir_grant.it.producer\n" + grant(`"net"`, `"app-prod"`), want: "net asks"},
	})
}
